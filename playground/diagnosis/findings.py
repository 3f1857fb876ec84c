"""What went wrong in a run, in plain words, each with its evidence and its step."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

import numpy as np

from playground.diagnosis.measurements import Survey
from playground.diagnosis.parting import value_text
from playground.runs.generation import finish_reason
from playground.runs.token_classes import FUNCTION_WORDS, STRUCTURE, class_tokens
from playground.runs.wording import Sentence, counted, joined, percent, say
from playground.sampling.loops import Loop
from playground.sampling.settings import WINDOWED, Stage
from playground.sampling.vocabulary import visible

# A class is squeezed when penalties take this share of its probability, and this many tokens' worth, in one stretch.
SQUEEZED_SHARE = 0.5
SQUEEZED_TOKENS = 3
# In a text that the settings wrote, it must also be this much rarer than in the control.
SQUEEZED_RATE = 0.6
STRETCH = 200
COLLAPSED_BITS = 0.75


@dataclass
class Finding:
    kind: str
    title: str
    evidence: Sentence
    step: int | None


def findings(survey: Survey) -> list[Finding]:
    if not survey.samples:
        return []
    return [*_loops(survey), *_squeezed(survey), *_names(survey), *_stops(survey), *_idle(survey)]


def ending(survey: Survey) -> Sentence:
    """The finish reason beside the control's length, since "stop" alone hides an early end."""
    lane, vocabulary = survey.lane, survey.vocabulary

    def words(tokens: list[int]) -> str:
        return f"{counted(len(tokens) - lane.start, 'token')} ({finish_reason(vocabulary, tokens)})"

    if survey.control is not None:
        loops = ", and it loops" if survey.control_loops else ""
        return say(f"{{}}. With penalties off: {{}}{loops}.", words(lane.tokens), words(survey.control))
    steps = survey.steps
    same = sum(sample.draw == token for sample, token in zip(steps, lane.tokens, strict=True))
    chances = [sample.chance for sample in steps if sample.chance]
    typical = percent(float(np.exp(np.log(chances).mean())) if chances else 0)
    template = f"Would draw {{}} of these {len(steps):,} tokens and cut {{}}; the rest get {{}} (geometric mean)."
    return say(template, f"{same:,}", f"{len(steps) - len(chances):,}", typical)


def movers(survey: Survey, count: int = 5) -> dict[str, list[tuple[int, float]]]:
    """The tokens that penalties made rarer or commoner, by the change in how often they are expected."""
    order = np.argsort(survey.change)
    ends = {"lost": (order[:count], -1), "gained": (order[::-1][:count], 1)}
    return {
        side: [(int(token), float(survey.change[token])) for token in tokens if sign * survey.change[token] >= 0.005]
        for side, (tokens, sign) in ends.items()
    }


def _loops(survey: Survey) -> Iterator[Finding]:
    steps, tokens = survey.steps, survey.lane.tokens
    loops: list[tuple[Loop, int, int]] = []  # each with its first and last step
    for loop, members in groupby(range(len(steps)), key=lambda step: steps[step].loop):
        if loop and (last := max(members)) > 0:
            loops.append((loop, max(0, loop.start - survey.prompt_length), last - 1))
    loops = [entry for entry in loops if entry[2] - entry[1] + 1 >= 2 * entry[0].period]
    if not loops:
        return

    def unit(loop: Loop, first: int) -> str:
        text = visible(survey.vocabulary.text(tokens[first : first + loop.period])).replace("␣", " ").strip() or "␣"
        return f"“{text if len(text) <= 50 else text[:49] + '…'}”"

    if survey.control is None:
        control = say("The text is given, so there is no control run.")
    else:
        control = say(f"With penalties off the text {'loops too' if survey.control_loops else 'does not loop'}.")
    loop, first, last = max(loops, key=lambda entry: entry[2] - entry[1])
    origin = "the prompt" if loop.start < survey.prompt_length else f"step {first + 1}"
    span = "to the end" if last >= len(steps) - 2 else f"to step {last + 1}"
    evidence = say(f"{{}} repeats every {counted(loop.period, 'token')}, from {origin} {span}.", unit(loop, first))
    yield Finding("loop", "The text loops", joined(evidence, control), first)

    reach = max(loop.period, 4)
    early = fmean(sample.entropy for sample in steps[max(0, first - reach) : first + reach])
    late = fmean(sample.entropy for sample in steps[max(first, last + 1 - reach) : last + 1])
    if late < min(COLLAPSED_BITS, early / 2):
        evidence = say(
            "The model's doubt falls from {} as the loop starts to {} in its last round.",
            f"{early:.2f} bits",
            f"{late:.2f} bits",
        )
        yield Finding("collapse", "Entropy collapses", joined(evidence, control), last)

    # A loop was priced out if, at the step that broke it, the same dice without penalties would have gone on.
    priced_out = [
        at
        for at, (loop, _, last) in enumerate(loops[:-1])
        if steps[last + 1].control == tokens[last + 1 - loop.period] != tokens[last + 1]
    ]
    if priced_out:
        units = [unit(loop, first) for loop, first, _ in loops[priced_out[0] : priced_out[0] + 3]]
        evidence = say(", then ".join(["{}"] * len(units)) + ": a loop is priced out, and the next begins.", *units)
        yield Finding(
            "succession", "One loop gives way to the next", joined(evidence, control), loops[priced_out[0]][2] + 1
        )


def _squeezed(survey: Survey) -> Iterator[Finding]:
    masses = np.array([sample.classes for sample in survey.steps])  # step, class, without or with penalties
    length = min(STRETCH, len(masses))
    for name in STRUCTURE:
        before, after = masses[:, STRUCTURE.index(name)].T
        had, kept = (np.convolve(series, np.ones(length), "valid") for series in (before, after))
        squeezed = np.flatnonzero((had - kept >= SQUEEZED_TOKENS) & (had - kept >= SQUEEZED_SHARE * had))
        if not len(squeezed):
            continue
        first = int(squeezed[(had - kept)[squeezed].argmax()])
        evidence = say(
            f"In steps {first + 1:,} to {first + length:,} the model wants {{}} of these, and penalties leave {{}}.",
            f"{had[first]:.1f}",
            f"{kept[first]:.1f}",
        )
        if survey.control is not None and survey.all_drawn:
            members = class_tokens(survey.vocabulary, name)
            own, control = (float(np.isin(tokens, members).mean()) for tokens in (survey.lane.tokens, survey.control))
            if own > SQUEEZED_RATE * control:
                continue
            evidence = joined(
                evidence, say("They are {} of this text, and {} of the control.", percent(own), percent(control))
            )
        yield Finding(
            "squeeze", f"Squeezed out: {name}", evidence, first + int((before - after)[first : first + length].argmax())
        )


def _names(survey: Survey) -> Iterator[Finding]:
    if survey.control is None:
        return
    vocabulary, start = survey.vocabulary, survey.lane.start
    own, control = (vocabulary.text(tokens[start:]) for tokens in (survey.lane.tokens, survey.control))
    # A name is a capitalized word in mid-sentence that is never written in lower case.
    everything = f"{survey.prompt}\n{own}\n{control}"
    for name in dict.fromkeys(re.findall(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b", f"{survey.prompt}\n{own}")):
        if name.lower().encode() in FUNCTION_WORDS or re.search(rf"\b{name.lower()}\b", everything):
            continue
        uses, usual = (len(re.findall(rf"\b{name}\b", text)) for text in (own, control))
        tokens = list({token for spelling in (name, " " + name) for token in vocabulary.spell(spelling.encode())})
        had, lost = float(survey.expected[tokens].sum()), -float(survey.change[tokens].sum())
        if usual >= 2 and 3 * uses * len(control) <= usual * len(own) and lost >= max(1.0, SQUEEZED_SHARE * had):
            template = "It stands {} here and {} in the control. Penalties take {} of its tokens' probability."
            evidence = say(template, counted(uses, "time"), counted(usual, "time"), percent(lost / had))
            yield Finding(
                "name",
                f"Squeezed out: the name {name}",
                evidence,
                survey.step_of(min(tokens, key=survey.change.__getitem__)),
            )


def _stops(survey: Survey) -> Iterator[Finding]:
    stops, tokens = survey.vocabulary.stops, survey.lane.tokens
    for step, sample in enumerate(survey.steps):
        if sample.draw != tokens[step] or (sample.draw in stops) == (sample.control in stops):
            continue
        chances = map(percent, sample.stop)
        evidence = say(f"At step {step + 1} penalties move the chance of stopping from {{}} to {{}}.", *chances)
        if sample.control in stops:
            yield Finding("no-stop", "A penalty prevented the stop", joined(evidence, ending(survey)), step)
            return
        # A text that was about to end anyway, or whose control is no longer, lost nothing.
        if (
            survey.control is not None
            and len(survey.control) - len(tokens) >= max(8, len(tokens) - survey.lane.start) / 4
        ):
            yield Finding("stop", "A penalty caused the stop", joined(evidence, ending(survey)), step)


def _idle(survey: Survey) -> Iterator[Finding]:
    settings, steps = survey.lane.settings, survey.steps
    for index, stage in enumerate(settings.active):
        later = {other.name for other in settings.active[index:] if other.kind != "temperature"}
        if stage.name not in survey.acted:
            outcome, why = "did nothing", _why_idle(survey, stage)
        elif settings.temperature == 0 and later <= {"top_n_sigma", "top_k", "top_p", "min_p"}:
            outcome, why = "changed no pick", "Temperature 0 takes the best token, which it never cuts."
        else:
            continue
        yield Finding("idle", f"{stage.label} {value_text(settings, stage.key)} {outcome}", say(why), None)
    penalties = [stage for stage in settings.active if stage.kind == "penalty" and stage.name in survey.acted]
    if penalties and survey.control is not None and all(sample.draw == sample.control for sample in steps):
        moved = bool(survey.change.any())
        why = (
            "They moved the odds, but never enough to change a pick"
            if moved
            else "Truncation left them no rival to favour"
        )
        evidence = say(
            f"{why}: the control draws the same {{}}.",
            counted(len(steps), "token"),
        )
        yield Finding("idle", "Penalties changed no token", evidence, None)
    if settings.penalty_window != -1 and not any(stage.name in WINDOWED for stage in settings.active):
        yield Finding("idle", "The window did nothing", say("Repetition, frequency and presence are all off."), None)


def _why_idle(survey: Survey, stage: Stage) -> str:
    settings = survey.lane.settings
    earlier = settings.active[: settings.active.index(stage)]
    cut_before = any(other.kind == "filter" and other.name in survey.acted for other in earlier)
    if stage.kind == "penalty" and settings.only_when_looping and not any(sample.loop for sample in survey.steps):
        return "It acts only while a loop is detected, and none was."
    if (stage.name in WINDOWED and settings.penalty_window == 0) or (stage.name == "dry" and settings.dry_window == 0):
        return "Its window is 0, so no token counts as seen."
    if stage.name == "lz" and len(survey.samples) <= settings.lz_buffer + 1:
        return f"It waits until the output passes its buffer of {settings.lz_buffer} tokens."
    if stage.kind == "filter":
        return "Earlier stages left nothing for it to cut." if cut_before else "No token ever met its rule for cutting."
    if cut_before:
        return "It runs after truncation, and none of the surviving tokens was one that it changes."
    if stage.kind == "bias":
        return "None of its texts is a single token of this model."
    return (
        "No token had been seen yet."
        if stage.name in WINDOWED
        else "No token would have extended a long enough repeat."
    )
