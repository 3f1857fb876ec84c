"""The terms that the page uses, for someone who meets them for the first time."""

import re
from dataclasses import dataclass

GLOSSARY = {
    "token": "A word or piece of a word: the unit that a model reads and writes. In labels, "
    "␣ is a space, [7␣] seven of them, and "
    "↵ a line break.",
    "logit": "The score that the model gives a token. Higher means likelier. One point more makes its odds "
    "2.7 times as large.",
    "softmax": "Turns scores into probabilities that sum to 100%: raise e to each score, then divide by the total.",
    "raw": "The model's own probabilities for the next token, before any setting has touched them.",
    "penalty": "A rule that lowers the score of tokens that the text has already used.",
    "truncation": "Cutting the unlikely tokens, so that they cannot be drawn. The survivors share out their "
    "probability.",
    "top-p": "A truncation that keeps the best tokens until their probabilities add up to p.",
    "temperature": "Every score is divided by it. Below 1 the leader gains; above 1 the long shots do.",
    "greedy": "Always taking the best token. It is what temperature 0 means.",
    "entropy": "How unsure the model is, in bits. 0 bits is certainty; 3 bits is like 8 equally likely tokens.",
    "window": "The stretch of recent text that penalties look at. Anything older is forgotten.",
    "seed": "The number that fixes the dice. Runs with one seed differ only where their settings make them.",
    "given": "A token that stands in the text, but that the current settings would not have drawn at that step.",
    "control": "The same prompt and dice with penalties off. It shows what the penalties changed. A logit "
    "bias is not a penalty, so it stays on.",
    "loop": "The same tokens, three or more times in a row and for longer than a table or code would need.",
    "DRY": "“Don't repeat yourself”: a penalty on the token that would extend a repeated sequence. It grows "
    "fast with the length.",
    "LZ": "A penalty on tokens that a compressor could encode cheaply, because they were used recently or "
    "continue a repeat.",
    "damage": "How unlikely the unpenalized model finds a text, in bits a token. Loops score low, nonsense high.",
    "runtime": "The program that runs a model, such as llama.cpp or vLLM. Each has its own defaults and order.",
}
# Everyday words, which would clutter a card if they were marked each time.
_UNMARKED = {"penalty", "given", "loop"}
_TERMS = {term.lower(): term for term in GLOSSARY.keys() - _UNMARKED}
_TERM = re.compile(rf"\b((?:{'|'.join(sorted(_TERMS))})s?)\b", re.IGNORECASE)


@dataclass
class CardPart:
    text: str
    computed: bool
    term: str | None  # the glossary entry that it opens


def with_terms(pieces: list[str]) -> list[CardPart]:
    """`pieces` holds written text and computed values by turns. Each glossary term's first use is marked."""
    parts, seen = [], set()
    for index, text in enumerate(pieces):
        if index % 2:
            parts.append(CardPart(text, computed=True, term=None))
            continue
        for piece in _TERM.split(text):
            term = _TERMS.get(piece.lower().removesuffix("s"))
            parts.append(CardPart(piece, computed=False, term=None if term in seen else term))
            seen.add(term)
    return parts
