"""Text to token ids, and each id's exact bytes."""

import json
import re
import threading
from typing import Any

from transformers.convert_slow_tokenizer import bytes_to_unicode


class Tokenizer:
    def __init__(self, tokenizer: Any, size: int) -> None:
        self._tokenizer = tokenizer
        self._lock = threading.Lock()  # a fast tokenizer switches its options in place
        self.special = {token for token, added in tokenizer.added_tokens_decoder.items() if added.special}
        self.has_chat = bool(tokenizer.chat_template)
        self.pieces = self._pieces(size)

    def _pieces(self, size: int) -> list[bytes]:
        names = self._tokenizer.convert_ids_to_tokens(list(range(min(size, len(self._tokenizer)))))
        added = self._tokenizer.added_tokens_decoder
        backend = getattr(self._tokenizer, "backend_tokenizer", None)
        byte_level = backend is not None and "ByteLevel" in json.dumps(json.loads(backend.to_str())["decoder"])
        byte_of = {ord(character): byte for byte, character in bytes_to_unicode().items()}

        def piece(token: int, name: str) -> bytes:
            if token in added:
                return name.encode()
            if byte_level:
                return name.translate(byte_of).encode("latin-1")
            if re.fullmatch("<0x[0-9A-F]{2}>", name):
                return bytes.fromhex(name[3:5])
            return name.replace("▁", " ").encode()

        # A model may have more logits than its tokenizer has tokens.
        return [piece(token, name or "") for token, name in enumerate(names)] + [b""] * (size - len(names))

    def encode(self, text: str) -> list[int]:
        """Text from the middle of a document: nothing is added, and nothing in it counts as a special token."""
        return self._ids(text, add_special_tokens=False, split_special_tokens=True)

    def prompt(self, text: str, chat: bool, system: str) -> list[int]:
        if not (chat and self.has_chat):
            return self._ids(text)
        messages = [{"role": "system", "content": system}] * bool(system) + [{"role": "user", "content": text}]
        rendered = self._tokenizer.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
        return self._ids(rendered, add_special_tokens=False)

    def _ids(self, text: str, **options: bool) -> list[int]:
        with self._lock:
            return list(self._tokenizer(text, verbose=False, **options)["input_ids"])
