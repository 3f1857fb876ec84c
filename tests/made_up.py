"""A model with made-up logits, and random settings, so that claims can be checked by the thousand."""

import asyncio
import json
from concurrent.futures import CancelledError

import numpy as np
import pytest

from playground import Settings, apply_chain
from playground.actions.call import Call
from playground.actions.dispatch import answer
from playground.actions.events import to_json
from playground.publish.recorded import ALL_ACTIONS
from playground.runs.plans import Task
from playground.sampling.settings import SETTINGS
from playground.sampling.stages import STAGES
from playground.sampling.vocabulary import Vocabulary

PIECES = [
    "<end>",
    "\n",
    "\n\t",
    "\n    ",
    ",",
    ".",
    ":",
    " the",
    " a",
    " and",
    " cat",
    " dog",
    " sat",
    " ran",
    " on",
    " mat",
]
END = 0


class MadeUpModel:
    """Its logits depend on the last two tokens. Like a browser's, it yields to an event loop between rounds."""

    name, context, has_chat = "made-up", 400, False

    def __init__(self, seed=0, spread=2.0, stops=True):
        random = np.random.default_rng(seed)
        self.vocabulary = Vocabulary(PIECES, stops=[END])
        self.tables = random.normal(1, spread, (2, len(PIECES), len(PIECES))).astype(np.float32)
        self.tables[1] /= 3
        self.tables[0, :, END] -= 4 if stops else 60

    def logits(self, ids):
        return self.tables[0, ids[-1]] + self.tables[1, ids[-2]]

    def prompt_ids(self, prompt, chat, system):
        return [7, *(1 + ord(letter) % (len(PIECES) - 1) for letter in prompt)]

    async def run(self, strands):
        for strand in strands:
            for position in strand.positions:
                strand.read(position, self.logits(strand.tokens[:position]))
        while writing := [strand for strand in strands if strand.new_tokens and not strand.done.done()]:
            for strand in writing:
                strand.write(self.logits(strand.tokens))
                strand.record()
            await asyncio.sleep(0)
        for strand in strands:
            if strand.done.cancelled():
                raise CancelledError
            strand.done.set_result(None)

    def step(self, prompt, output, settings, seed):
        prompt_ids = self.prompt_ids(prompt, False, "")
        return apply_chain(self.logits([*prompt_ids, *output]), prompt_ids, output, settings, seed, self.vocabulary)

    def write(self, prompt, settings, seed, length, given=()):
        """Plain decoding, which shares nothing with plans or diagnosis."""
        output = list(given)
        while len(output) < len(given) + length and output[-1:] != [END]:
            output.append(self.step(prompt, output, settings, seed).token)
        return output


class OneModel:
    def __init__(self, model):
        self.names, self._model = [model.name], model

    async def model(self, name, progress):
        return self._model


def finish(work):
    """Drives the work by hand, since Playwright may have an event loop running in this thread."""
    try:
        while True:
            work.send(None)
    except StopIteration as finished:
        return finished.value


def ask(shelf, action, task=None, on_event=lambda event: None, **request):
    """An action's events, as the page gets them."""
    events = []

    def emit(event):
        events.append(json.loads(to_json(event)))
        on_event(events[-1])

    finish(answer(action, request, Call(shelf, task or Task(), emit), ALL_ACTIONS))
    return events


def words(sentence):
    return "".join(part["text"] for part in sentence)


def random_settings(random, share=0.3):
    """Any order, and values from the sliders' whole range: negative penalties, bias and XTC among them."""
    values = {"order": random.permutation(list(STAGES)).tolist()} if random.random() < 0.6 else {}
    for key, setting in SETTINGS.items():
        if isinstance(setting.default, bool):
            values[key] = bool(random.random() < (0.1 if key == "only_when_looping" else 0.5))
        elif setting.slider and random.random() < share:
            low, high, _ = setting.slider
            whole = isinstance(setting.default, int)
            values[key] = int(random.integers(low, min(high, 12) + 1)) if whole else round(random.uniform(low, high), 2)
    if random.random() < 0.3:
        values["temperature"] = 0
    if random.random() < share:
        values["logit_bias"] = {str(random.choice([*PIECES, "no such token"])): int(random.integers(-3, 4))}
    if random.random() < share / 2:
        values["penalty_exempt"] = [str(random.choice(PIECES))]
    return Settings(**values)


def few_and_many(few, many):
    """Gives a test its `seeds`: a few in the quick tier, and many more in the whole suite."""
    more = pytest.param(range(few, many), marks=pytest.mark.slow, id="many")
    return pytest.mark.parametrize("seeds", [pytest.param(range(few), id="few"), more])
