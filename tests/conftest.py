from pathlib import Path

import pytest

from playground.runs.local_models import LocalShelf
from tests.support import BUILT_IN_LINKS, Server, chromium, command

SLOW_FIXTURES = {"shelf", "server", "browser", "site_folder"}
# Importing torch, transformers or Gradio alone takes seconds.
SLOW_TO_IMPORT = {"browser", "engine", "publish", "test_generation.py", "test_server.py", "test_transformers.py"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out whatever needs a model, a server or a browser")
    parser.addoption("--site", type=Path, help="a site that an earlier run built, to save building it again")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("--quick") and collection_path.name in SLOW_TO_IMPORT) or None


def pytest_collection_modifyitems(items, config):
    if config.getoption("--quick"):
        slow = [item for item in items if SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("slow")]
        config.hook.pytest_deselected(items=slow)
        items[:] = [item for item in items if item not in slow]


@pytest.fixture(scope="session")
def shelf():
    return LocalShelf()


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


@pytest.fixture(scope="session")
def site_folder(request, tmp_path_factory):
    if folder := request.config.getoption("--site"):
        return folder
    folder = tmp_path_factory.mktemp("site")
    result = command("export", "--site", "-o", folder, *(f"--link={link}" for link in BUILT_IN_LINKS))
    assert result.returncode == 0, result.stderr
    return folder
