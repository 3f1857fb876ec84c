"""Models that run on this machine, on the engine's thread, and the shelf that offers them."""

import os
import threading
from collections.abc import Sequence

from playground.engine.download import DEFAULT_MODEL, REVISIONS, fetch
from playground.engine.strand import Strand
from playground.refusal import Refusal
from playground.runs.model import Progress, TokenizedModel, no_progress, offered

CACHE_BYTES = 1_300_000_000


class LocalModel(TokenizedModel):
    def __init__(self, name: str, device: str, cache_bytes: int, progress: Progress) -> None:
        progress(f"Looking for {name}", 0, 0)
        folder = fetch(name, lambda done, total: progress(f"Downloading {name}", done, total))
        progress(f"Loading {name}", 0, 0)
        from playground.engine.loading import Engine  # torch takes seconds to import

        self.engine = Engine(folder, device, cache_bytes)
        super().__init__(name, self.engine.tokenizer)

    async def run(self, strands: list[Strand]) -> None:
        """Blocks the caller's thread instead of yielding, so that no caller needs an event loop."""
        self.engine.submit(strands)
        for strand in strands:
            strand.done.exception()


def load_model(
    name: str | os.PathLike[str] = DEFAULT_MODEL,
    device: str = "cpu",
    cache_bytes: int = CACHE_BYTES,
    progress: Progress = no_progress,
) -> LocalModel:
    """Any causal model on the Hugging Face Hub or in a folder. Code that comes with a model is never run."""
    try:
        return LocalModel(os.fspath(name), device, cache_bytes, progress)
    except Exception as error:  # the hub, safetensors, torch and transformers each have their own kinds
        cause = str(error).strip().partition("\n")[0]
        raise Refusal(f"The model {str(name)!r} could not be loaded on device {device!r}: {cause}") from error


class LocalShelf:
    """The models on offer, each loaded when first wanted. They split one cache budget."""

    def __init__(self, names: Sequence[str] = tuple(REVISIONS), device: str = "cpu") -> None:
        self.names, self.device = list(dict.fromkeys(names)), device
        self._models: dict[str, LocalModel] = {}
        self._loading = threading.Lock()

    def get(self, name: str = "", progress: Progress = no_progress) -> LocalModel:
        name = offered(name, self.names)
        if name not in self._models:
            progress(f"Waiting for {name}", 0, 0)
            with self._loading:
                if name not in self._models:
                    shares = 3 if name == self.names[0] else 1
                    budget = CACHE_BYTES * shares // (len(self.names) + 2)
                    self._models[name] = load_model(name, self.device, budget, progress)
        return self._models[name]

    async def model(self, name: str, progress: Progress) -> LocalModel:
        return self.get(name, progress)
