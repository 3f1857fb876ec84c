"""How numbers are written, in charts and sentences alike."""

from functools import lru_cache


def percent(share: float) -> str:
    """Never rounds to 0% or 100%, which would call a token impossible or certain."""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1:
        return ">99.9%"
    return f"{100 * share:.1f}%"


@lru_cache(maxsize=256)  # a row writes each of its logits several times
def logit_text(logit: float) -> str:
    logit += 0.0  # makes −0.0 plain 0, which the cache cannot tell it from
    text = f"{logit:.2f}" if -1e5 < logit < 1e5 else f"{logit:.1e}"
    return text.replace("-", "−")


def operand(number: float) -> str:
    """A number inside a sum, where a negative one needs brackets."""
    return f"(−{-number:g})" if number < 0 else f"{number:g}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"
