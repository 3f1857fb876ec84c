"""How lanes' settings differ, where their texts part, and which stage parted them."""

from collections.abc import Sequence
from itertools import zip_longest

from playground.runs.document import Document, Lane
from playground.runs.model import Model
from playground.runs.plans import Task
from playground.runs.wording import Sentence, joined, say
from playground.sampling.chain import Trace
from playground.sampling.settings import SETTINGS, STAGES, Settings, completed_order
from playground.sampling.vocabulary import visible


def key_label(key: str) -> str:
    return "Order" if key == "order" else SETTINGS[key].label


def value_text(settings: Settings, key: str) -> str:
    """A setting's value as the page words it."""
    value = getattr(settings, key)
    if key == "order":
        return " → ".join(stage.short for stage in settings.active) or "none"
    declared = SETTINGS[key]
    match value:
        case bool():
            return "yes" if value else "no"
        case tuple():
            return " ".join(map(visible, value)) or "none"
        case dict():
            return ", ".join(f"{visible(text)} {amount:+g}" for text, amount in value.items()) or "none"
    off = declared.kind in ("penalty", "filter") and value == declared.default
    return "off" if off else declared.words.get(value, f"{value:g}")


def differing_keys(lanes: Sequence[Settings]) -> list[str]:
    """The keys that differ. Order counts only if it differs among stages that some lane uses."""
    keys = [key for key in SETTINGS if any(getattr(lane, key) != getattr(lanes[0], key) for lane in lanes)]
    used = {stage.name for lane in lanes for stage in lane.active}
    orders = {tuple(name for name in completed_order(lane.order) if name in used) for lane in lanes}
    return keys + ["order"] * (len(orders) > 1)


def put_back(settings: Settings, key: str, other: Settings) -> Settings:
    """These settings with one key as `other` has it."""
    return settings.replace(**{key: completed_order(other.order) if key == "order" else getattr(other, key)})


def parting_step(texts: Sequence[Sequence[int]]) -> int | None:
    """The first step at which two of the texts have different tokens."""
    return next((step for step, tokens in enumerate(zip_longest(*texts)) if len(set(tokens) - {None}) > 1), None)


def explain_parting(model: Model, document: Document, step: int, task: Task) -> Sentence:
    lanes = [lane for lane in document.lanes if len(lane.tokens) > step]
    first = lanes[0]
    second = next(lane for lane in lanes if lane.tokens[step] != first.tokens[step])
    traces: dict[int, Trace] = {}
    plans = [
        document.plan(model, lane, read=[step], watch=lambda trace, token, at=at: traces.update({at: trace}))
        for at, lane in enumerate((first, second))
    ]
    task.play(model, plans)
    tokens = [model.vocabulary.quoted(lane.tokens[step]) for lane in (first, second)]
    lead = say(
        f"The texts part at step {step + 1}: {{}} takes {{}}, {{}} takes {{}}.",
        first.name,
        tokens[0],
        second.name,
        tokens[1],
    )
    if plans[0].prompt_ids != plans[1].prompt_ids:
        return joined(lead, say("Their prompts differ, so the model's own scores differ before any stage runs."))
    for at, lane in enumerate((first, second)):
        if traces[at].token != lane.tokens[step]:
            return joined(lead, say("No stage did that: the token in {} is given, not drawn.", lane.name))
    return joined(lead, _cause(first, second, traces[0], traces[1]))


def _cause(first: Lane, second: Lane, one: Trace, two: Trace) -> Sentence:
    """Puts each differing setting back alone, on the same logits and dice, to see which turns the draw."""
    keys = differing_keys([first.settings, second.settings])
    # A stage's switch is a better answer than one of its details.
    keys.sort(key=lambda key: key not in (stage.key for stage in STAGES.values()))

    def draw(trace: Trace, key: str, other: Trace) -> int:
        return Trace(trace.raw, trace.history, put_back(trace.settings, key, other.settings), trace.dice.seed).token

    def turns(key: str) -> int:
        return (draw(two, key, one) == one.token) + (draw(one, key, two) == two.token)

    key = max(keys, key=turns)
    if not turns(key):
        involved = [key for key in keys if draw(two, key, one) != two.token or draw(one, key, two) != one.token] or keys
        return say(
            "No one setting explains it: it takes {} together.", ", ".join(key_label(key).lower() for key in involved)
        )
    lane, own, other = (second, two, one) if draw(two, key, one) == one.token else (first, one, two)
    assert one.history.vocabulary
    return say(
        "{} is responsible: change it from {} to {} and {} draws {} too.",
        key_label(key),
        value_text(own.settings, key),
        value_text(other.settings, key),
        lane.name,
        one.history.vocabulary.quoted(other.token),
    )
