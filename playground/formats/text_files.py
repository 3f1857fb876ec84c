"""Reads users' files and JSON, and says what is wrong with those that cannot be read."""

import json
from pathlib import Path
from typing import Any

from playground import limits
from playground.refusal import Refusal


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
        check_size(len(data))
        return data.decode("utf-8-sig")
    except OSError as error:
        raise Refusal(f"The file cannot be read: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise Refusal("The file is not UTF-8 text. Save it as UTF-8.") from None


def check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise Refusal(f"The file is over the limit of {limits.FILE_BYTES / 1e6:g} MB.")


def parse_json(text: str) -> Any:
    try:
        return json.loads(text, strict=False)  # pasted requests often have raw line breaks inside strings
    except json.JSONDecodeError as error:
        raise Refusal(f"This is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno}).") from None
    except ValueError:
        raise Refusal("The JSON holds a number with too many digits.") from None
    except RecursionError:
        raise Refusal("The JSON is nested too deeply.") from None
