"""Findings about a text that repeats itself."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean

from playground.diagnosis.findings.finding import Finding, steps_text
from playground.diagnosis.measurements import Measurements
from playground.runs.wording import Part, Sentence, bold, joined, say
from playground.sampling.loops import Loop
from playground.sampling.number_text import counted
from playground.sampling.vocabulary import Vocabulary, visible

PHRASE_TOKENS = 4
MOSTLY_REPEATED = 0.5
# In a shorter text, one repeated sentence would be "most" of it.
LEAST_TOKENS_TO_JUDGE = 24
COLLAPSED_BITS = 0.75


@dataclass
class LoopSpan:
    """From step `first` to step `last`, each token is the one that stands `period` earlier, or begins the unit."""

    unit: list[int]
    first: int
    last: int
    starts_in_prompt: bool
    detected_from: int  # the first step that the timeline shades

    @property
    def period(self) -> int:
        return len(self.unit)


@dataclass
class Loops:
    span: LoopSpan
    to_the_end: bool
    control_loops: bool | None  # None where there is no control, or no penalty for it to lack

    kind = "loop"
    title = "The text loops"

    @property
    def step(self) -> int:
        return self.span.first

    def sentence(self, vocabulary: Vocabulary) -> Sentence:
        span = self.span
        origin = "the prompt" if span.starts_in_prompt else f"step {span.first + 1:,}"
        end = "the end" if self.to_the_end else f"step {span.last + 1:,}"
        words = say(
            _excerpt(vocabulary, span.unit),
            f" repeats every {counted(span.period, 'token')}, from {origin} to {end}.",
            f" The timeline marks it from step {span.detected_from + 1:,}, once it has gone round enough.",
        )
        if self.control_loops is not None:
            words += say(f" With penalties off the text {'loops too' if self.control_loops else 'does not loop'}.")
        return words


@dataclass
class EntropyCollapses:
    early_steps: range
    early_bits: float
    late_steps: range
    late_bits: float

    kind = "collapse"
    title = "Entropy collapses"

    @property
    def step(self) -> int:
        return self.late_steps[-1]

    def sentence(self, vocabulary: Vocabulary) -> Sentence:
        early, late = (steps_text(steps[0], steps[-1]) for steps in (self.early_steps, self.late_steps))
        return say(
            "The model's doubt averages ",
            bold(f"{self.early_bits:.2f} bits"),
            f" over {early}, as the loop starts, and ",
            bold(f"{self.late_bits:.2f} bits"),
            f" over {late}.",
        )


@dataclass
class LoopAfterLoop:
    spans: list[LoopSpan]

    kind = "succession"
    title = "One loop gives way to the next"

    @property
    def step(self) -> int:
        return self.spans[0].last + 1

    def sentence(self, vocabulary: Vocabulary) -> Sentence:
        units = joined((say(_excerpt(vocabulary, span.unit)) for span in self.spans), ", then ")
        return say(units, f". Penalties break the first at step {self.step + 1:,}, and the next begins.")


@dataclass
class MostlyRepeats:
    step: int  # where the commonest phrase first stands again
    first: int  # the first step that was measured
    share: float
    phrase: list[int]
    uses: int

    kind = "repeats"
    title = "The text mostly repeats itself"

    def sentence(self, vocabulary: Vocabulary) -> Sentence:
        return say(
            f"From step {self.first + 1:,} on, " if self.first else "",
            bold(f"{self.share:.0%}"),
            " of its four-token phrases had been used before. The commonest, ",
            _excerpt(vocabulary, self.phrase),
            f", stands {counted(self.uses, 'time')}.",
        )


def repeated_share(tokens: Sequence[int]) -> float:
    """The share of a text's four-token phrases that it had already used."""
    phrases = _phrases(tokens)
    return 1 - len(set(phrases)) / len(phrases) if phrases else 0.0


def find_repeats(measured: Measurements) -> Iterator[Finding]:
    ids = [*measured.prompt_ids, *measured.lane.tokens]
    spans = _loop_spans([sample.loop for sample in measured.samples], ids, len(measured.prompt_ids))
    if not spans:
        yield from _mostly_repeats(measured)
        return
    longest = max(spans, key=lambda span: span.last - span.first)
    yield Loops(longest, longest.last == len(measured.samples) - 1, control_loops(measured))
    yield from _collapse(measured, longest)

    # Penalties broke a loop if, at the step after it, they drew another token where the control would have gone on.
    for index, span in enumerate(spans[:-1]):
        if span.last + 1 < len(measured.samples):
            sample, next_in_loop = measured.samples[span.last + 1], measured.lane.tokens[span.last + 1 - span.period]
            if sample.control == next_in_loop and sample.draw == measured.lane.tokens[span.last + 1]:
                yield LoopAfterLoop(spans[index : index + 3])
                return


def control_loops(measured: Measurements) -> bool | None:
    if measured.control is None or not measured.lane.settings.penalties:
        return None
    loops: list[Loop | None] = [None] * measured.lane.start
    ids = [*measured.prompt_ids, *measured.control]
    return bool(_loop_spans(loops + measured.control_loops, ids, len(measured.prompt_ids)))


def _loop_spans(loops: list[Loop | None], ids: list[int], prompt_length: int) -> list[LoopSpan]:
    """`loops` has what was detected at each step. A loop that the output follows for under two rounds is left out."""
    spans = []
    for loop, group in groupby(range(len(loops)), key=loops.__getitem__):
        if loop is None:
            continue
        steps = list(group)
        end = prompt_length + steps[-1]  # the loop holds up to here, and perhaps further
        while end < len(ids) and ids[end] == ids[end - loop.period]:
            end += 1
        start = max(loop.start, prompt_length)
        if end - start >= 2 * loop.period:
            first, last = start - prompt_length, end - 1 - prompt_length
            spans.append(LoopSpan(ids[start : start + loop.period], first, last, loop.start < prompt_length, steps[0]))
    return spans


def _collapse(measured: Measurements, span: LoopSpan) -> Iterator[Finding]:
    reach = max(span.period, 4)
    early = range(max(0, span.first - reach), min(span.first + reach, span.last + 1))
    late = range(max(span.first, span.last + 1 - reach), span.last + 1)
    early_bits, late_bits = (fmean(measured.samples[step].entropy for step in steps) for steps in (early, late))
    if late_bits < min(COLLAPSED_BITS, early_bits / 2):
        yield EntropyCollapses(early, early_bits, late, late_bits)


def _mostly_repeats(measured: Measurements) -> Iterator[Finding]:
    """Judges the lane's own text or, if that is too short, its replayed text with it."""
    lane = measured.lane
    first = lane.start if len(lane.tokens) - lane.start >= LEAST_TOKENS_TO_JUDGE else 0
    tokens = lane.tokens[first:]
    if len(tokens) >= LEAST_TOKENS_TO_JUDGE and (share := repeated_share(tokens)) > MOSTLY_REPEATED:
        phrases = _phrases(tokens)
        ((phrase, uses),) = Counter(phrases).most_common(1)
        second_use = phrases.index(phrase, phrases.index(phrase) + 1)
        yield MostlyRepeats(first + second_use, first, share, list(phrase), uses)


def _phrases(tokens: Sequence[int]) -> list[tuple[int, ...]]:
    return [tuple(tokens[at : at + PHRASE_TOKENS]) for at in range(len(tokens) - PHRASE_TOKENS + 1)]


def _excerpt(vocabulary: Vocabulary, tokens: list[int]) -> Part:
    text = visible(vocabulary.text(tokens)).replace("␣", " ").strip() or "␣"
    return bold(f"“{text if len(text) <= 50 else text[:49] + '…'}”")
