"""Reads one setting's value as people and other programs write it."""

import re
from typing import Any

from playground.formats.text_files import parse_json
from playground.limits import brief
from playground.refusal import Refusal
from playground.sampling.settings import SETTINGS


def scalar(value: Any) -> Any:
    """A number or truth value, even in quotes. Anything else comes back as it is."""
    if not isinstance(value, str):
        return value
    if (text := value.strip().lower()) in ("true", "false", "yes", "no"):
        return text in ("true", "yes")
    return float(text) if re.fullmatch(r"[-+]?(\d{1,20}(\.\d*)?|\.\d+)(e[-+]?\d{1,2})?", text) else value


def listed(name: str, value: Any, separators: str = r"[;,\n]") -> list[Any]:
    """A list, a JSON list inside a string with or without its brackets, or names with separators."""
    if isinstance(value, str):
        text = value.strip()
        try:
            value = parse_json(text if text.startswith("[") else f"[{text}]")
        except Refusal:
            value = [part.strip() for part in re.split(separators, text) if part.strip()] if separators else value
    if not isinstance(value, list):
        raise Refusal(f"{name} must be a list, not {brief(value)}.")
    return value


def setting_value(name: str, key: str, value: Any) -> Any:
    """The value for our `key`, which the file calls `name`."""
    declared = SETTINGS[key]
    if value == "off":
        return declared.default
    if isinstance(declared.default, tuple):
        return declared.checked(listed(name, value, separators=""), name)
    if isinstance(value, dict):
        return declared.checked({text: scalar(amount) for text, amount in value.items()}, name)
    value = scalar(value)
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d+,\d+\s*", value):
        raise Refusal(f"{name} is {brief(value)}. Write numbers with a decimal point and no commas.")
    return value


def bias_by_text(value: Any) -> tuple[dict[str, float], bool]:
    """The biases that are given by token text, and whether any others are given by token id."""
    if isinstance(value, str) and not value.lstrip().startswith(("{", "[")):
        return {}, bool(value)  # llama.cpp's flag: 15043+1
    value = parse_json(value) if isinstance(value, str) else value
    biases, has_ids = {}, False
    for entry in value.items() if isinstance(value, dict) else listed("logit_bias", value):
        match entry:
            case {"text": str(text), "value": amount}:  # SillyTavern: {verbatim}, [ids], or a word after a space
                token = None if text.startswith("[") else text[1:-1] if text.startswith("{") else " " + text.strip()
            case (str(text), amount):
                token = None if isinstance(value, dict) and text.isdigit() else text
            case (int(), amount):
                token = None
            case _:
                raise Refusal("logit_bias must pair each token with a number.")
        if token is None:
            has_ids = True
        else:
            biases[token] = SETTINGS["logit_bias"].low if amount is False else scalar(amount)
    return biases, has_ids
