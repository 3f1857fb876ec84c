"""Stores enough of each built-in text for a browser to have its logits without the model's layers."""

from typing import Literal

from playground.engine.download import DEFAULT_MODEL
from playground.engine.strand import Strand
from playground.publish.site.contents import Block, StoredText
from playground.publish.site.store import Store
from playground.runs.local_models import LocalModel, LocalShelf
from playground.runs.model import Progress, TokenizedModel

# The output layer takes a whole block at once, and a slider waits for it.
STATES_PER_BLOCK = 16


class NotingModel(TokenizedModel):
    """Notes every text that is read or written, and from which position on."""

    def __init__(self, model: LocalModel) -> None:
        super().__init__(model.name, model.engine.tokenizer)
        self._model = model
        self._firsts: dict[tuple[int, ...], int] = {}
        self._shown: dict[tuple[int, ...], None] = {}

    async def run(self, strands: list[Strand]) -> None:
        firsts = [min(strand.positions, default=len(strand.tokens)) for strand in strands]
        await self._model.run(strands)
        for strand, first in zip(strands, firsts, strict=True):
            text = tuple(strand.tokens[:-1] if strand.tokens[-1] in self.vocabulary.stops else strand.tokens)
            self._firsts[text] = min(first, self._firsts.get(text, first))

    def note_shown(self, tokens: list[int]) -> None:
        """The step after these tokens is one that a page opens at. Its logits are stored whole."""
        self._shown[tuple(tokens)] = None

    def stored(self, store: Store) -> list[StoredText]:
        engine = self._model.engine
        # Another model's output layer would be a larger download than the logits of its few texts.
        by_states = self.name == DEFAULT_MODEL
        size = STATES_PER_BLOCK if by_states else 1
        holds: Literal["states", "logits"] = "states" if by_states else "logits"
        texts = []
        done: set[tuple[int, ...]] = set()  # lanes that begin alike share their first blocks
        for text, first in self._firsts.items():
            blocks = []
            for start in range(first - first % size, len(text) + 1, size):
                positions = range(max(start, 1), min(start + size, len(text) + 1))
                if (before := text[: positions[-1]]) not in done:
                    done.add(before)
                    rows = (engine.last_states if by_states else engine.logits)(list(before), positions)
                    blocks.append(Block(positions.start, len(positions), holds, store.add_numbers(rows.tobytes())))
            if blocks:
                texts.append(StoredText(list(text), blocks))
        for text in self._shown if by_states else ():
            rows = engine.logits(list(text), range(len(text), len(text) + 1))
            texts.append(StoredText(list(text), [Block(len(text), 1, "logits", store.add_numbers(rows.tobytes()))]))
        return texts


class NotingShelf:
    def __init__(self, shelf: LocalShelf) -> None:
        self._shelf, self.names = shelf, shelf.names
        self.used: dict[str, NotingModel] = {}

    async def model(self, name: str, progress: Progress) -> NotingModel:
        model = self._shelf.get(name, progress)
        if model.name not in self.used:
            self.used[model.name] = NotingModel(model)
        return self.used[model.name]
