"""Text to token ids, and each id's exact bytes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


@dataclass
class TokenTable:
    pieces: list[bytes]
    special: set[int]
    stops: set[int]
    context: int
    has_chat: bool


class Tokenizer(ABC):
    table: TokenTable

    @abstractmethod
    def encode(self, text: str) -> list[int]:
        """Text from the middle of a document: nothing is added, and nothing in it counts as a special token."""

    @abstractmethod
    def encode_document(self, text: str, add_special_tokens: bool) -> list[int]:
        """A whole text, in which the names of special tokens stand for those tokens."""

    @abstractmethod
    def chat_text(self, messages: list[dict[str, str]]) -> str:
        """The messages in the model's template, up to where the reply begins."""

    def prompt(self, text: str, chat: bool, system: str) -> list[int]:
        if not (chat and self.table.has_chat):
            return self.encode_document(text, add_special_tokens=True)
        messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": text}]
        return self.encode_document(self.chat_text(messages), add_special_tokens=False)
