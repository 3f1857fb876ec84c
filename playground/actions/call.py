"""What an action is given, besides its request."""

from collections.abc import Callable
from dataclasses import dataclass

from playground.actions.events import Event
from playground.runs.document import Document
from playground.runs.model import Model, Shelf
from playground.runs.plans import Task


@dataclass
class Call:
    shelf: Shelf
    task: Task
    emit: Callable[[Event], None]
    address_for_others: Callable[[str, bool], str] = lambda page, signed: page

    async def model(self, document: Document) -> Model:
        return await document.model_from(self.shelf, self.task)

    def model_name(self, document: Document) -> str:
        return document.model or self.shelf.names[0]
