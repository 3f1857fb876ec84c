import json

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from playground import generate, limits
from playground.ui.scripts import scripts_address
from tests.support import greedy


def test_the_one_public_endpoint(server, model):
    client = Client(server.url, analytics_enabled=False)
    assert list(client.view_api(return_format="dict")["named_endpoints"]) == ["/run"]
    for preset in ("greedy", {"temperature": 0}):
        (run,) = client.predict("A secret prompt", preset, 0, 6, True, api_name="/run")["runs"]
        assert run["tokens"] == generate(model, "A secret prompt", [greedy()], max_tokens=6)[0].tokens
    with pytest.raises(AppError, match="4,096"):
        client.predict("A secret prompt", "off", 0, 5000, True, api_name="/run")
    assert "secret" not in server.log.read_text()


@pytest.mark.parametrize(
    "path",
    [
        f"/{scripts_address()}/../markup.py",
        f"/{scripts_address()}/%2e%2e/markup.py",
        "/gradio_api/file=server.log",
        "/gradio_api/file={folder}/presets/off.json",
    ],
)
def test_no_file_but_its_own_assets_is_served(server, path):
    assert server.get(path.format(folder=server.folder)).status in (403, 404)


def test_requests_are_bounded_and_come_only_from_the_page(server):
    assert server.send("POST", "/playground/do/menus", "{}", "text/plain").status == 404
    assert server.send("POST", "/playground/do/menus", "[").status == 400
    assert (
        "limit"
        in json.load(server.send("POST", "/playground/do/import", json.dumps({"text": "x" * 6_100_000})))["message"]
    )


def test_only_offered_models_and_real_tokens(server):
    assert (
        "not offered here"
        in server.ask("run", document={"prompt": "a", "model": str(server.folder)}, lanes=[{}])["message"]
    )
    assert (
        "token ids from 0 to 49,151"
        in server.ask("run", document={"prompt": "a", "lanes": [{"tokens": [49152]}]}, lanes=[{}])["message"]
    )


def test_a_file_dropped_into_presets_appears_and_a_broken_one_says_why(server):
    server.ask("menus")
    (server.presets / "mine.json").write_text('{"top_k": 3}')
    (server.presets / "broken.json").write_text('{"top_k": "many"}')
    (server.presets / "dangling.json").symlink_to(server.folder / "gone.json")
    presets = {preset["name"]: preset for preset in server.ask("menus")["presets"]}
    assert "cannot be read" in presets["dangling"]["problem"]
    assert server.ask("open")["type"] == "opened"
    assert presets["mine"]["settings"]["top_k"] == 3
    assert presets["broken"]["problem"].startswith("broken.json: top_k must be")


def test_a_full_server_says_so_and_closed_tabs_make_room(server):
    def start(seed):
        document = {
            "prompt": "Go on",
            "chat": False,
            "seed": seed,
            "lanes": [{"settings": {"logit_bias": {"<|im_end|>": -100}}}],
        }
        return server.send("POST", "/playground/do/run", json.dumps({"document": document, "lanes": [{"until": 4000}]}))

    streams = [start(seed) for seed in range(limits.REQUESTS + 1)]
    assert [stream.status for stream in streams] == [200] * limits.REQUESTS + [503]
    assert "busy" in json.load(streams[-1])["message"]
    for stream in streams:
        stream.close()
    # 64 runs of 4,000 tokens would take far longer than these tries do.
    replies = (server.ask("run", document={"prompt": "Hi"}, lanes=[{"until": 1}]) for _ in range(500))
    assert any(reply["type"] == "step" for reply in replies)
