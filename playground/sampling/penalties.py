"""Stages that edit a few tokens' logits. Each function has its stage's name."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from playground.sampling.distribution import Floats, Ids
from playground.sampling.history import History
from playground.sampling.notes import Note
from playground.sampling.settings import Settings

# Far past any real logit, yet small enough to stay finite in float32 under any temperature.
LARGEST_LOGIT = 1e30
_LOG_FLOAT32_MAX = 88.7228391


@dataclass
class Edit:
    tokens: Ids
    logits: NDArray[Any]  # the new value for each of the tokens
    note: Callable[[int], Note] | None = None  # says why, for any token
    start: int | None = None  # the first position of the text that the stage looked at


def _nothing(why: Note) -> Edit:
    return Edit(np.empty(0, np.intp), np.empty(0), lambda token: why)


def bias(logits: Floats, history: History, settings: Settings) -> Edit:
    amounts = {token: amount for text, amount in settings.logit_bias.items() for token in history.named(text)}
    tokens = np.array(list(amounts), np.intp)
    return Edit(
        tokens,
        logits[tokens] + list(amounts.values()),
        lambda token: Note("bias", (amounts[token],)) if token in amounts else Note("untouched"),
    )


class _Window:
    """The tokens that repetition, frequency or presence counts."""

    def __init__(self, history: History, settings: Settings, counts_prompt: bool) -> None:
        self.history, self.size, self.counts_prompt = history, settings.penalty_window, counts_prompt
        self.start = history.window_start(self.size, counts_prompt)
        self.exempt = [token for text in settings.penalty_exempt for token in history.named(text)]
        seen = history.ids[self.start :]
        self.tokens, self.counts = np.unique(
            seen[~np.isin(seen, self.exempt)] if self.exempt else seen, return_counts=True
        )

    def edit(self, logits: NDArray[Any], arithmetic: Callable[[int], tuple[str, tuple[float, ...]]]) -> Edit:
        def note(token: int) -> Note:
            index = _index(self.tokens, token)
            return self._why_not(token) if index is None else Note(*arithmetic(index), uses=int(self.counts[index]))

        return Edit(self.tokens, logits, note, self.start)

    def _why_not(self, token: int) -> Note:
        if self.size == 0:
            return Note("closed")
        if token in self.exempt:
            return Note("exempt")
        seen = _last_seen(self.history, token)
        if seen is None:
            return Note("unseen")
        if seen < self.history.prompt_length and not self.counts_prompt:
            return Note("prompt")
        return Note("outside", (len(self.history) - seen,))


def repetition(logits: Floats, history: History, settings: Settings) -> Edit:
    window = _Window(history, settings, settings.repetition_counts_prompt)
    penalty = settings.repetition_penalty
    factors = np.full(len(window.tokens), max(penalty, 1 / LARGEST_LOGIT))
    if penalty > 1 and settings.repetition_slope < 1:
        slots = window.size if window.size >= 0 else len(history) - window.start
        near = history.ids[max(window.start, len(history) - math.ceil(slots / 2)) :]
        factors[~np.isin(window.tokens, near)] = 1 + (penalty - 1) * settings.repetition_slope
    seen = logits[window.tokens]
    return window.edit(
        np.where(seen > 0, seen / factors, seen * factors),
        lambda index: ("divided" if seen[index] > 0 else "multiplied", (round(float(factors[index]), 5),)),
    )


def frequency(logits: Floats, history: History, settings: Settings) -> Edit:
    window, penalty = _Window(history, settings, settings.additive_counts_prompt), settings.frequency_penalty
    return window.edit(
        logits[window.tokens] - penalty * window.counts,
        lambda index: ("counted", (penalty, int(window.counts[index]))),
    )


def presence(logits: Floats, history: History, settings: Settings) -> Edit:
    window, penalty = _Window(history, settings, settings.additive_counts_prompt), settings.presence_penalty
    return window.edit(logits[window.tokens] - penalty, lambda index: ("flat", (penalty,)))


def dry(logits: Floats, history: History, settings: Settings) -> Edit:
    if settings.dry_window == 0:
        return _nothing(Note("closed"))
    multiplier, base, allowed = settings.dry_multiplier, settings.dry_base, settings.dry_allowed_length
    start = history.window_start(settings.dry_window)
    ids, unbroken = history.ids[start:], history.matches_within(start)
    breakers = history.vocabulary.breakers(settings.dry_breakers) if history.vocabulary else None
    lengths = np.minimum(unbroken, breakers.tokens_since(ids)) if breakers else unbroken

    positions = np.flatnonzero(lengths[1:] >= allowed) + 1
    if breakers:
        positions = positions[~breakers.whole[ids[positions]]]
    tokens, positions = _best_per_token(ids, positions, lengths[positions])
    exponents = lengths[positions] - allowed
    cap = int(_LOG_FLOAT32_MAX / math.log(base)) if base > 1.000001 else len(ids)
    charges = multiplier * base ** np.minimum(exponents, cap)

    def note(token: int) -> Note:
        if (index := _index(tokens, token)) is not None:
            length, end = int(lengths[positions[index]]), start + int(positions[index])
            phrase = "capped" if exponents[index] > cap or charges[index] > LARGEST_LOGIT else "dry"
            return Note(phrase, (multiplier, base, length, allowed), match=(end - length, end + 1))
        longest = int(unbroken[ids == token].max(initial=0))
        if not longest:
            return Note("no_match")
        if longest < allowed:
            return Note("short", (longest, allowed))
        if breakers and breakers.whole[token]:
            return Note("breaker")
        return Note("broken", (int(lengths[ids == token].max()), allowed))

    return Edit(tokens, logits[tokens] - charges, note, start)


def lz(logits: Floats, history: History, settings: Settings) -> Edit:
    start, buffer = history.window_start(settings.lz_window, counts_prompt=False), settings.lz_buffer
    ids = history.ids[start:]
    if len(ids) <= buffer:
        return _nothing(Note("waiting", (buffer,)))
    lengths = 1 + np.minimum(history.matches_within(start)[buffer:], buffer)
    distances = np.arange(len(ids) - buffer, 0, -1)
    savings = np.maximum(math.log2(len(logits)) - np.log2((distances + 1) * lengths) / lengths, 0)
    tokens, best = _best_per_token(ids[buffer:], np.arange(len(savings)), savings)

    def note(token: int) -> Note:
        if (index := _index(tokens, token)) is not None:
            at = int(best[index])
            end = start + buffer + at + 1
            return Note("lz", (settings.lz_strength, round(float(savings[at]), 2)), match=(end - int(lengths[at]), end))
        if (seen := _last_seen(history, token)) is None:
            return Note("unseen")
        return Note("prompt") if seen < history.prompt_length else Note("outside", (len(history) - seen,))

    return Edit(tokens, logits[tokens] - settings.lz_strength * savings[best], note, start + buffer)


def no_repeat_ngram(logits: Floats, history: History, settings: Settings) -> Edit:
    size = settings.no_repeat_ngram_size
    positions = np.flatnonzero(history.matches >= size - 1)
    tokens, positions = _best_per_token(history.ids, positions, positions)

    def note(token: int) -> Note:
        if (index := _index(tokens, token)) is None:
            return Note("untouched")
        end = int(positions[index]) + 1
        return Note("banned", (size,), match=(end - size, end))

    return Edit(tokens, np.full(len(tokens), -np.inf), note, 0)


def _best_per_token(ids: Ids, positions: Ids, scores: NDArray[Any]) -> tuple[Ids, Ids]:
    """The distinct tokens at these positions, ascending, and the best-scoring position of each."""
    ranked = positions[np.argsort(scores, kind="stable")[::-1]]
    tokens, first = np.unique(ids[ranked], return_index=True)
    return tokens, ranked[first]


def _index(ascending: Ids, token: int) -> int | None:
    index = int(ascending.searchsorted(token))
    return index if index < len(ascending) and ascending[index] == token else None


def _last_seen(history: History, token: int) -> int | None:
    (positions,) = (history.ids == token).nonzero()
    return int(positions[-1]) if len(positions) else None
