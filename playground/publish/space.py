"""Creates a Hugging Face Space and uploads the app, a site or recorded pages to it."""

import html
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi
from huggingface_hub.errors import HfHubHTTPError

from playground import limits, paths
from playground.publish.recorded import index_page
from playground.refusal import Refusal

_STATIC_README = """---
title: Penalty Playground
sdk: static
app_file: index.html
---
See what sampling penalties do to a language model.
"""
_REFUSALS = {
    401: "The Hub refused your token. Run `hf auth login` with a token that may write.",
    402: "Your plan cannot host a Gradio Space: that needs a paid one. A static Space is free, and runs the same "
    "playground in the visitor's browser: `penalty-playground deploy OWNER/NAME --static`.",
}
_REFUSALS[403] = f"Either your token may not write to this owner, or this applies. {_REFUSALS[402]}"

Files = dict[str, Path | bytes]


def app_files() -> Files:
    """Only what the app needs, so that nothing else in the folder is ever published."""
    files: Files = {name: paths.PROJECT / name for name in ("app.py", "README.md", "requirements.txt")}
    for name, folder, suffixes in (
        ("playground", paths.PACKAGE, (".py", ".js", ".css", ".html", ".json")),
        ("presets", paths.presets(), paths.PRESET_SUFFIXES),
    ):
        for path in sorted(folder.rglob("*")):
            inside = path.relative_to(folder)
            if path.suffix in suffixes and inside.parts[0] != "bundled":
                files[f"{name}/{inside.as_posix()}"] = path
    return files


def static_files(folder: Path) -> Files:
    """A folder's pages, and a site's own files if it is one."""
    pages = sorted(folder.glob("*.html"))
    if not pages:
        raise Refusal(f"{folder} holds no .html page. Make some with `penalty-playground export`.")
    files: Files = {"README.md": _STATIC_README.encode(), **{page.name: page for page in pages}}
    if (folder / "service_worker.js").exists():
        for pattern in ("service_worker.js", "licences.txt", "app/**/*.js", "files/*.bin"):
            files |= {path.relative_to(folder).as_posix(): path for path in sorted(folder.glob(pattern))}
    if "index.html" not in files:
        files["index.html"] = index_page([(page.name, _title(page), "") for page in pages]).encode()
    return files


def _title(page: Path) -> str:
    found = re.search("<title>(.*?)</title>", page.read_text("utf-8", errors="replace"))
    return html.unescape(found[1]) if found else page.stem


def checked_name(space: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", space, re.ASCII):
        raise Refusal(f"A Space's name is OWNER/NAME, not {limits.brief(space)}.")
    return space


def create(space: str, static: bool, private: bool) -> None:
    with _hub() as hub:
        sdk = "static" if static else "gradio"
        hub.create_repo(space, repo_type="space", space_sdk=sdk, private=private, exist_ok=True)


def deploy(space: str, files: Files, static: bool, private: bool) -> str:
    """Uploads the files in one commit, and gives the Space's address."""
    create(space, static, private)
    with _hub() as hub:
        additions = [CommitOperationAdd(name, content) for name, content in files.items()]
        hub.create_commit(space, additions, commit_message="Deploy Penalty Playground", repo_type="space")
        return f"{hub.endpoint}/spaces/{space}"


@contextmanager
def _hub() -> Iterator[HfApi]:
    hub = HfApi()
    try:
        yield hub
    except HfHubHTTPError as error:
        status = error.response.status_code
        raise Refusal(f"{_REFUSALS.get(status, error.server_message or 'The Hub refused.')} (HTTP {status})") from None
    except Exception as error:  # the HTTP client's own kinds
        raise Refusal(f"The upload to {hub.endpoint} failed: {error}") from error
