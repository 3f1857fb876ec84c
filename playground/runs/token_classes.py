"""Tokens, and classes of tokens, whose probability can be followed through a run."""

import string
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from playground.sampling.chain import token_ids
from playground.sampling.distribution import Ids
from playground.sampling.vocabulary import Vocabulary

FUNCTION_WORDS = frozenset(
    b"a an and are as at be but by for from had has have he her his i in is it its not of on or she that the their "
    b"they this to was we were which with you".split()
)
_PUNCTUATION = string.punctuation.encode()

_TESTS: dict[str, Callable[[bytes], bool]] = {
    "line breaks": lambda piece: b"\n" in piece,
    "indentation": lambda piece: piece.isspace() and piece.endswith((b"  ", b"\t")),
    "punctuation": lambda piece: bool(piece.strip()) and not piece.strip().strip(_PUNCTUATION),
    "function words": lambda piece: piece.strip().lower() in FUNCTION_WORDS,
}
STRUCTURE = tuple(_TESTS)
END_OF_TEXT = "end of text"
CLASSES = (*STRUCTURE, END_OF_TEXT)


@lru_cache(maxsize=32)
def class_tokens(vocabulary: Vocabulary, name: str) -> Ids:
    if name == END_OF_TEXT:
        return np.array(sorted(vocabulary.stops), np.intp)
    return np.flatnonzero(list(map(_TESTS[name], vocabulary.pieces)))


def pinned_tokens(vocabulary: Vocabulary, pin: str | int) -> Ids:
    return class_tokens(vocabulary, pin) if isinstance(pin, str) else token_ids("pins", [pin], len(vocabulary))
