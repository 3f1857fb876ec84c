"""Fills in a card's text with values from the lesson's scenes."""

from typing import Any

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

from playground.lessons.glossary import CardPart, with_terms
from playground.refusal import Refusal
from playground.sampling.number_text import logit_text, percent

# Marks the computed values in a card's text, for the page to set in bold.
_VALUE = "\ue000"


def _shown(value: Any) -> str:
    text = logit_text(value) if isinstance(value, float) else str(value)
    return _VALUE + text.replace(_VALUE, "") + _VALUE


TEMPLATES = SandboxedEnvironment(undefined=StrictUndefined, finalize=_shown)
TEMPLATES.filters["percent"] = percent


def card_parts(text: str, scenes: dict[str, Any]) -> list[CardPart]:
    try:
        rendered = TEMPLATES.from_string(text).render(scenes)
    except (ValueError, TypeError, ArithmeticError, LookupError, AttributeError) as error:
        raise Refusal(str(error)) from None  # the teacher's expression failed
    return with_terms(" ".join(rendered.split()).split(_VALUE))
