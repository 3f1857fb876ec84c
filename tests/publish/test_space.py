import json
import os
import re
import subprocess
import sys
from http.server import BaseHTTPRequestHandler
from importlib.metadata import version

import pytest
import yaml

from playground.engine.download import DEFAULT_MODEL, FILES, REVISIONS
from tests.support import ROOT, command, local_site

FRONT_MATTER = yaml.safe_load((ROOT / "README.md").read_text().split("---\n")[1])


@pytest.fixture
def hub(tmp_path):
    """A stand-in for the Hub on loopback, which answers repository creation with `status`."""

    class Hub(BaseHTTPRequestHandler):
        status, created, uploaded = 200, None, ()

        def do_POST(self):
            body, status, reply = self.rfile.read(int(self.headers["Content-Length"])), 200, {}
            if self.path == "/api/repos/create":
                Hub.created, status, reply = (
                    json.loads(body),
                    Hub.status,
                    {"url": f"{address}/spaces/me/class", "error": "No."},
                )
            elif "/preupload/" in self.path:
                reply = {
                    "files": [
                        {"path": file["path"], "uploadMode": "regular", "shouldIgnore": False}
                        for file in json.loads(body)["files"]
                    ]
                }
            elif "/commit/" in self.path:
                Hub.uploaded = [
                    line["value"]["path"] for line in map(json.loads, body.splitlines()) if line["key"] == "file"
                ]
                reply = {"commitUrl": f"{address}/spaces/me/class/commit/1", "commitOid": "1"}
            self.send_response(status)
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with local_site(Hub) as address:
        environment = os.environ | {"HF_ENDPOINT": address, "HF_TOKEN": "stand-in", "HF_HOME": str(tmp_path / "hub")}
        Hub.deploy = lambda *options: command("deploy", "me/class", *options, env=environment)
        Hub.address = address
        yield Hub


def test_deploy_uploads_the_app_and_nothing_else(hub):
    result = hub.deploy()
    assert result.stdout.strip() == f"{hub.address}/spaces/me/class", result.stderr
    assert (hub.created["sdk"], hub.created["type"]) == ("gradio", "space")
    assert {path.split("/")[0] for path in hub.uploaded} == {
        "app.py",
        "README.md",
        "requirements.txt",
        "playground",
        "presets",
    }
    assert {
        "playground/viewer/static/page/main.js",
        "playground/viewer/templates/page.html",
        "presets/lessons/gateway-todo.txt",
    } <= set(hub.uploaded)


def test_recorded_pages_become_a_static_space(hub, tmp_path):
    (tmp_path / "one.html").write_text("<title>One</title>")
    (tmp_path / "notes.txt").write_text("private")
    assert hub.deploy("--static", tmp_path).returncode == 0
    assert (hub.created["sdk"], sorted(hub.uploaded)) == ("static", ["README.md", "index.html", "one.html"])


def test_a_dry_run_sends_nothing(hub):
    assert "app.py" in hub.deploy("--dry-run").stdout
    assert hub.created is None


@pytest.mark.parametrize(("status", "advice"), [(401, "hf auth login"), (402, "paid"), (403, "may not write")])
def test_a_refusal_is_explained(hub, status, advice):
    hub.status = status
    result = hub.deploy()
    assert result.returncode == 1 and advice in result.stderr and "Traceback" not in result.stderr


def test_the_readme_makes_a_valid_space():
    assert (FRONT_MATTER["sdk"], FRONT_MATTER["app_file"], FRONT_MATTER["python_version"]) == (
        "gradio",
        "app.py",
        "3.12",
    )
    assert len(FRONT_MATTER["short_description"]) <= 60
    assert FRONT_MATTER["preload_from_hub"] == [f"{DEFAULT_MODEL} {','.join(FILES)} {REVISIONS[DEFAULT_MODEL]}"]
    assert re.match(r"\d+\.\d+", FRONT_MATTER["sdk_version"])[0] == re.match(r"\d+\.\d+", version("gradio"))[0]


@pytest.mark.slow
def test_requirements_resolve_beside_what_spaces_installs():
    added = [f"gradio[oauth,mcp]=={FRONT_MATTER['sdk_version']}", "uvicorn>=0.14.0", "websockets>=10.4", "spaces"]
    pip = [sys.executable, "-m", "pip", "install", "--dry-run", "-r", ROOT / "requirements.txt", *added]
    result = subprocess.run(pip, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
