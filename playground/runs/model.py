"""A model as the rest of the product sees it, and the list of those on offer."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import Protocol

from playground import limits
from playground.engine.download import DEFAULT_MODEL, REVISIONS, fetch
from playground.engine.strand import Strand
from playground.refusal import Refusal
from playground.sampling.vocabulary import Vocabulary

CACHE_BYTES = 1_300_000_000

Progress = Callable[[str, int, int], None]


def _silent(what: str, done: int, total: int) -> None:
    pass


class Model(Protocol):
    name: str
    context: int
    has_chat: bool
    vocabulary: Vocabulary

    def prompt_ids(self, prompt: str, chat: bool, system: str) -> list[int]: ...

    def submit(self, strands: list[Strand]) -> None: ...


class LocalModel:
    def __init__(self, name: str, device: str, cache_bytes: int, progress: Progress) -> None:
        folder = fetch(name, lambda done, total: progress(f"Downloading {name}", done, total))
        progress(f"Loading {name}", 0, 0)
        from playground.engine.loading import Engine  # torch takes seconds to import

        self.name = name
        self.engine = Engine(folder, device, cache_bytes)
        tokenizer = self.engine.tokenizer
        self.context, self.has_chat = self.engine.context, tokenizer.has_chat
        self.vocabulary = Vocabulary(tokenizer.pieces, tokenizer.special, self.engine.stops, tokenizer.encode)

    def prompt_ids(self, prompt: str, chat: bool, system: str) -> list[int]:
        if ids := self.engine.tokenizer.prompt(checked_prompt(prompt), chat, limits.text("system", system)):
            return ids
        raise Refusal(f"The prompt holds no character that {self.name} has a token for.")

    def submit(self, strands: list[Strand]) -> None:
        self.engine.submit(strands)


def checked_prompt(prompt: object) -> str:
    if not (text := limits.text("prompt", prompt)).strip():
        raise Refusal("The prompt is empty. Type some text for the model to continue.")
    return text


def load_model(
    name: str | os.PathLike[str] = DEFAULT_MODEL,
    device: str = "cpu",
    cache_bytes: int = CACHE_BYTES,
    progress: Progress = _silent,
) -> LocalModel:
    """Any causal model on the Hugging Face Hub or in a folder. Code that comes with a model is never run."""
    try:
        return LocalModel(os.fspath(name), device, cache_bytes, progress)
    except Exception as error:  # the hub, safetensors, torch and transformers each have their own kinds
        cause = str(error).strip().partition("\n")[0]
        raise Refusal(f"The model {str(name)!r} could not be loaded on device {device!r}: {cause}") from error


def replay_tokens(model: Model, text: str) -> list[int]:
    """Tokens that spell a text byte for byte."""
    tokens = model.vocabulary.spell(limits.text("The text to replay", text).encode())
    spelled = model.vocabulary.text(tokens)
    if spelled not in (text, " " + text):  # SentencePiece starts every text with a space
        at = next((at for at, character in enumerate(text) if spelled[at : at + 1] != character), 0)
        line = text.count("\n", 0, at) + 1
        raise Refusal(
            f"{model.name} has no token for {text[at : at + 1]!r} on line {line}, so it cannot replay this text."
        )
    return tokens


class Shelf:
    """The models on offer, each loaded when first wanted. They split one cache budget."""

    def __init__(self, names: Sequence[str] = tuple(REVISIONS), device: str = "cpu") -> None:
        self.names, self.device = list(dict.fromkeys(names)), device
        self._models: dict[str, Model] = {}
        self._loading = threading.Lock()

    def get(self, name: str | None = None, progress: Progress = _silent) -> Model:
        name = name or self.names[0]
        if name not in self.names:
            raise Refusal(f"The model {limits.brief(name)} is not offered here. On offer: {', '.join(self.names)}.")
        if name not in self._models:
            with self._loading:
                if name not in self._models:
                    shares = 3 if name == self.names[0] else 1
                    budget = CACHE_BYTES * shares // (len(self.names) + 2)
                    self._models[name] = load_model(name, self.device, budget, progress)
        return self._models[name]
