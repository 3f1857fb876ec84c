"""The document that a browser holds and a link stores: one run, or up to four to compare."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from playground import limits
from playground.refusal import Refusal
from playground.runs.model import Model, Shelf, checked_prompt
from playground.runs.plans import Plan, Task
from playground.runs.token_classes import CLASSES
from playground.runs.toy import ToyModel
from playground.sampling.declaration import Setting
from playground.sampling.settings import Settings

_TOY_LOGITS = Setting({}, "", "", low=-100, high=100)
_ANY_TOKEN = 2**20


@dataclass
class Lane:
    """One lane of a document. Explore has a single one."""

    name: str = "Custom"
    settings: Settings = field(default_factory=Settings)
    tokens: list[int] = field(default_factory=list)
    start: int = 0  # how many of the tokens are a replayed text, which new runs and the control keep
    prompt: str | None = None  # stands in for the document's
    unsupported: list[str] = field(default_factory=list)  # what an imported preset needs and this product lacks

    def __post_init__(self) -> None:
        limits.text("name", self.name, limits.NAME_CHARACTERS)
        if not isinstance(self.settings, Settings):
            self.settings = Settings.from_dict(self.settings)
        self.tokens = token_list("tokens", self.tokens)
        limits.whole_number("start", self.start, 0, len(self.tokens))
        if self.prompt is not None:
            checked_prompt(self.prompt)
        for entry in limits.items("unsupported", self.unsupported, limits.LIST_ENTRIES):
            limits.text("Each entry of unsupported", entry, limits.TOKEN_TEXT_CHARACTERS)


@dataclass
class Document:
    prompt: str = ""
    lanes: list[Lane] = field(default_factory=lambda: [Lane()])
    model: str = ""  # empty for the first on offer
    chat: bool = True
    system: str = ""
    seed: int = 0
    max_tokens: int = 128
    step: int = 0
    pins: list[str | int] = field(default_factory=list)  # token ids, or names of classes
    same_text: bool = False  # every lane scores the first one's text
    toy: dict[str, float] = field(default_factory=dict)  # token text -> logit; stands in for the model

    def __post_init__(self) -> None:
        checked_prompt(self.prompt)
        limits.text("model", self.model, 1000)
        limits.text("system", self.system)
        limits.whole_number("seed", self.seed, 0, limits.SEED)
        limits.whole_number("max_tokens", self.max_tokens, 1, limits.TOKENS)
        limits.whole_number("step", self.step, 0, limits.TOKENS)
        for name in ("chat", "same_text"):
            if not isinstance(getattr(self, name), bool):
                raise Refusal(f"{name} must be true or false, not {limits.brief(getattr(self, name))}.")
        lanes = limits.items("lanes", self.lanes, limits.LANES)
        if not lanes:
            raise Refusal("lanes is empty.")
        self.lanes = [lane if isinstance(lane, Lane) else Lane(**_known(Lane, lane)) for lane in lanes]
        for pin in limits.items("pins", self.pins, limits.PINS):
            if not (isinstance(pin, str) and pin in CLASSES):
                limits.whole_number(f"A pin other than {', '.join(CLASSES)}", pin, 0, _ANY_TOKEN)
        self.toy = _TOY_LOGITS.checked("toy", self.toy)

    @classmethod
    def from_dict(cls, values: Any) -> "Document":
        """A document from untrusted data. Raises Refusal, naming the field."""
        return cls(**_known(cls, values))

    def to_dict(self) -> dict[str, Any]:
        values = asdict(self)
        for lane, written in zip(self.lanes, values["lanes"], strict=True):
            written["settings"] = lane.settings.changes()
        return values

    def model_from(self, shelf: Shelf, task: Task) -> Model:
        return ToyModel(self.toy, self.prompt) if self.toy else shelf.get(self.model, task.progress)

    def plan(self, model: Model, lane: Lane, **details: Any) -> Plan:
        prompt_ids = model.prompt_ids(lane.prompt or self.prompt, self.chat, self.system)
        return replace(Plan(prompt_ids, lane.settings, self.seed, lane.tokens), **details)

    def fresh_plan(self, model: Model, lane: Lane, **details: Any) -> Plan:
        """A new run of a lane, which keeps only its replayed text."""
        fresh = {"given": lane.tokens[: lane.start], "until": lane.start + self.max_tokens, "earlier": lane.tokens}
        return self.plan(model, lane, **fresh | details)


def token_list(name: str, values: Any) -> list[int]:
    each = f"Each of {name}"
    return [limits.whole_number(each, token, 0, _ANY_TOKEN) for token in limits.items(name, values, limits.TOKENS)]


def _known(kind: Any, values: Any) -> dict[str, Any]:
    names = [known.name for known in fields(kind)]
    if not isinstance(values, Mapping):
        raise Refusal(f"Expected a table with the fields {', '.join(names)}, not {limits.brief(values)}.")
    for key in values:
        if key not in names:
            raise Refusal(f"{limits.brief(key)} is not a field here. The fields are: {', '.join(names)}.")
    return dict(values)
