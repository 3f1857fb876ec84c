"""Sentences with parts set in bold. They are data, never markup, so a token's text stays text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from playground.sampling.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    bold: bool


Sentence = list[Part]


class Claim(Protocol):
    """Something that the product says about a run. Its fields are its evidence, and only it words itself."""

    def sentence(self, vocabulary: Vocabulary) -> Sentence: ...


def bold(value: object) -> Part:
    return Part(str(value), True)


def quoted(vocabulary: Vocabulary, token: int) -> Part:
    return bold(vocabulary.quoted(token))


def say(*pieces: str | Part | Sentence) -> Sentence:
    parts: Sentence = []
    for piece in pieces:
        if isinstance(piece, list):
            parts += piece
        elif piece:
            parts.append(Part(piece, False) if isinstance(piece, str) else piece)
    return parts


def joined(sentences: Iterable[Sentence], between: str = " ") -> Sentence:
    parts: Sentence = []
    for sentence in sentences:
        parts += say(between, sentence) if parts else sentence
    return parts


def worded(claims: Iterable[Claim], vocabulary: Vocabulary) -> Sentence:
    return joined(claim.sentence(vocabulary) for claim in claims)


def plain(sentence: Sentence) -> str:
    return "".join(part.text for part in sentence)


def listed(names: Sequence[str]) -> str:
    """Such as "a, b and c"."""
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]
