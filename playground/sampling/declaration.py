"""How a setting is declared, and how a value is checked against its declaration."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from playground import limits
from playground.refusal import Refusal

Kind = Literal["bias", "penalty", "temperature", "filter"]


@dataclass(frozen=True)
class Setting:
    """What controls, files, links and the docs know about one key. Its type is that of its default."""

    default: Any
    label: str
    help: str
    stage: str | None = None
    kind: Kind | None = None  # set on the one key that switches its stage on
    low: float = 0
    high: float = math.inf
    above_low: bool = False
    slider: tuple[float, float, float] | None = None  # from, to, step; typed values may go further
    suggested: Any = None  # where the control starts when the stage is added
    words: Mapping[float, str] = field(default_factory=dict)  # values that read better as words

    @property
    def allowed(self) -> str:
        """The accepted values, in words."""
        match self.default:
            case bool():
                return "true or false"
            case tuple():
                return "a list of texts"
            case dict():
                return f"a table of token text to a number from {self.low:g} to {self.high:g}"
        noun = "a whole number" if isinstance(self.default, int) else "a number"
        if self.high == math.inf:
            return f"{noun} above {self.low:g}" if self.above_low else f"{noun}, {self.low:g} or more"
        if self.above_low:
            return f"{noun} above {self.low:g}, up to {self.high:g}"
        return f"{noun} from {self.low:g} to {self.high:g}"

    def checked(self, key: str, value: Any) -> Any:
        """The value in its stored form, or a Refusal that names the key."""
        match self.default:
            case bool():
                if isinstance(value, bool):
                    return value
            case tuple():
                if isinstance(value, list | tuple):
                    return tuple(self._texts(key, value))
            case dict():
                if isinstance(value, Mapping) and all(map(self._in_range, value.values())):
                    return dict(zip(self._texts(key, list(value)), map(float, value.values()), strict=True))
            case int():
                if self._in_range(value) and value == int(value):
                    return int(value)
            case float():
                if self._in_range(value):
                    return float(value)
        raise Refusal(f"{key} must be {self.allowed}, not {limits.brief(value)}.")

    def _in_range(self, value: Any) -> bool:
        is_number = isinstance(value, Real) and not isinstance(value, bool)
        # 1e15 keeps out infinity, and integers that a float or a browser cannot hold.
        return bool(
            is_number and self.low <= value <= min(self.high, 1e15) and not (self.above_low and value == self.low)
        )

    def _texts(self, key: str, texts: list[Any] | tuple[Any, ...]) -> list[str]:
        most = limits.BREAKERS if self.stage == "dry" else limits.LIST_ENTRIES
        if len(texts) > most:
            raise Refusal(f"{key} has {len(texts):,} entries; the limit is {most}.")
        if "" in texts:
            raise Refusal(f"{key} holds an empty text.")
        return [limits.text(f"Each entry of {key}", text, limits.TOKEN_TEXT_CHARACTERS) for text in texts]


def setting(default: Any, label: str, help: str, **details: Any) -> Any:
    """A dataclass field that carries its declaration."""
    return field(default_factory=lambda: default, metadata={"setting": Setting(default, label, help, **details)})
