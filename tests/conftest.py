import pytest

from playground.runs.model import Shelf
from tests.support import Server, chromium


@pytest.fixture(scope="session")
def shelf():
    return Shelf()


@pytest.fixture(scope="session")
def model(shelf):
    return shelf.get()


@pytest.fixture(scope="session")
def reference(model):
    """The default model as plain transformers runs it."""
    from transformers import AutoModelForCausalLM

    return AutoModelForCausalLM.from_pretrained(model.name, dtype="float32")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with chromium() as running:
        yield running
