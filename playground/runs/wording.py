"""Sentences with parts set in bold. They are lists, never markup, so a token's text stays text."""

from typing import Any

Sentence = list[str]  # plain and bold parts by turns


def say(template: str, *bold: Any) -> Sentence:
    """Each {} in the template takes the next bold part."""
    plain = template.split("{}")
    return [plain[0], *(text for part, rest in zip(bold, plain[1:], strict=True) for text in (str(part), rest))]


def joined(*sentences: Sentence) -> Sentence:
    parts = list(sentences[0])
    for sentence in sentences[1:]:
        parts[-1] += " " + sentence[0]
        parts += sentence[1:]
    return parts


def percent(share: float) -> str:
    if 0 < share < 0.0005:
        return "<0.1%"
    return ">99.9%" if 0.9995 <= share < 1 - 1e-6 else f"{share:.1%}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
