"""See what sampling penalties do to a language model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from playground.refusal import Refusal

if TYPE_CHECKING:
    from playground.formats.presets.reading import import_preset
    from playground.runs.generation import generate
    from playground.runs.local_models import load_model
    from playground.sampling.chain import apply_chain
    from playground.sampling.settings import Settings

__all__ = ["Refusal", "Settings", "apply_chain", "generate", "import_preset", "load_model"]

# Imported on first use, so that each command pays only for what it needs.
_MODULES = {
    "Settings": "sampling.settings",
    "apply_chain": "sampling.chain",
    "generate": "runs.generation",
    "import_preset": "formats.presets.reading",
    "load_model": "runs.local_models",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'playground' has no attribute {name!r}")
    return getattr(import_module(f"playground.{_MODULES[name]}"), name)
