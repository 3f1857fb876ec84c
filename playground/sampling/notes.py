"""What a stage did to one token, or why it left it alone."""

from typing import NamedTuple

# {before} and {after} are the token's logit; {0}, {1}, ... are a note's numbers.
PHRASES = {
    "changed": "{before} becomes {after}",
    "bias": "{before} + {0} = {after}",
    "divided": "{before} ÷ {0} = {after}",
    "multiplied": "{before} × {0} = {after}",
    "counted": "{before} − {0} × {1} = {after}",
    "flat": "{before} − {0} = {after}",
    "dry": "{before} − {0} × {1}^({2} − {3}) = {after}",
    "capped": "{before} becomes {after}, the largest charge there is",
    "lz": "{before} − {0} × {1} bits saved = {after}",
    "banned": "banned, as it would repeat a run of {0} tokens",
    "cut": "cut",
    "kept": "kept",
    "gone": "already cut",
    "untouched": "not touched",
    "unseen": "not seen before",
    "outside": "seen {0} tokens ago, outside the window",
    "prompt": "seen only in the prompt, which is not counted",
    "exempt": "exempt",
    "closed": "the window is 0, so nothing counts",
    "no_match": "continues no earlier sequence",
    "short": "match of {0} is too short (needs {1})",
    "broken": "a breaker cuts its match to {0} (needs {1})",
    "breaker": "is itself a breaker",
    "waiting": "waits until the output passes {0} tokens",
    "resting": "resting, as no loop is detected",
    "skipped": "skipped, as it would leave no token",
}


class Note(NamedTuple):
    phrase: str
    numbers: tuple[float, ...] = ()
    uses: int = 0  # occurrences in the window
    match: tuple[int, int] | None = None  # the earlier span that the token would repeat: start, end

    def words(self, before: float, after: float) -> str:
        numbers = (f"({number:g})" if number < 0 else f"{number:g}" for number in self.numbers)
        text = PHRASES[self.phrase].format(*numbers, before=logit_text(before), after=logit_text(after))
        return text.replace("-", "−")


def logit_text(logit: float) -> str:
    return (f"{logit:.2f}" if abs(logit) < 1e5 else f"{logit:.1e}").replace("-", "−")
