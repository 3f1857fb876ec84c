"""Each feature through Python, the commands and the server, at its usual size and ten times that."""

import json
import tempfile
from pathlib import Path

from playground import Settings, generate, import_preset, load_model
from tests.benchmarks.common import Prompts, table, timed
from tests.support import CODE, Server, command

WARM = {"temperature": 0.7, "top_p": 0.9, "frequency_penalty": 0.2}


def main(options):
    prompts, model, rows = Prompts(options.seed), load_model(), []

    def add(name, work, *sizes):
        rows.append(
            [
                name,
                *(f"{1000 * timed(lambda size=size: work(size))[0]:,.0f} ms" for size in sizes),
                *[""] * (2 - len(sizes)),
            ]
        )

    def preset(size):
        return json.dumps({"temp": 1, "rep_pen": 1.1, "typical_p": 1} | {f"unrelated_{at}": at for at in range(size)})

    def ran(*arguments):
        assert (result := command(*arguments)).returncode == 0, result.stderr

    endless = Settings(**WARM, logit_bias={"<|im_end|>": -100})
    add(
        "Python: generate 128 tokens",
        lambda size: generate(model, prompts.story(), [endless], max_tokens=size, chat=False),
        128,
        1280,
    )
    import_preset(preset(1))
    add("Python: import a preset of 60 keys", lambda size: import_preset(preset(size)), 60, 600)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size in (60, 600):
            (folder / f"{size}.json").write_text(preset(size))
        (folder / "endless.json").write_text(json.dumps(endless.changes()))
        add("Command: --help", ran, "--help")
        add("Command: import", lambda size: ran("import", folder / f"{size}.json"), 60, 600)
        for verb, extra in (("run", []), ("export", ["-o", folder / "run.html"])):
            own = [verb, *extra, "--preset", folder / "endless.json", "--no-chat"]
            add(
                f"Command: {verb} 128 tokens, with start-up",
                lambda size, own=own: ran(*own, "--prompt", prompts.story(), "--max-tokens", size),
                128,
                1280,
            )
        server = Server(folder)
        add("Command: start the server", lambda _: server.__enter__(), 1)
        try:
            serve(server, model, prompts, add, rows)
        finally:
            server.__exit__()
    table(["Work", "Usual size", "Ten times"], rows)


def serve(server, model, prompts, add, rows):
    def ask(action, **request):
        reply = server.ask(action, **request)
        assert reply["type"] != "failed", reply
        return reply

    code = model.vocabulary.spell((CODE + CODE).encode())
    documents = {
        size: {
            "prompt": prompts.story(),
            "chat": False,
            "lanes": [{"settings": WARM, "tokens": code[:size], "start": size}],
        }
        for size in (300, 3000)
    }
    add(
        "Server: replay 300 tokens",
        lambda size: ask("run", document=documents[size], lanes=[{"read": list(range(size))}]),
        *documents,
    )
    add("Server: findings on them", lambda size: ask("findings", document=documents[size]), *documents)
    add("Server: their link", lambda size: ask("share", document=documents[size], page=server.url), *documents)
    for kind in ("html", "csv"):
        add(
            f"Server: export them as {kind}",
            lambda size, kind=kind: ask("export", document=documents[size], format=kind),
            *documents,
        )
    add(
        "Server: requests for other runtimes",
        lambda size: ask("snippets", document=documents[size], lane=0),
        *documents,
    )

    prompt = prompts.story()
    document = {"prompt": prompt, "chat": False, "max_tokens": 48, "lanes": [{"settings": WARM}]}
    seconds, reply = timed(
        lambda: ask("sweep", document=document, lane=0, key="frequency_penalty", first=0, last=1.4, values=8, seeds=4)
    )
    rate = sum(len(text["tokens"]) for trial in reply["trials"] for text in trial["texts"]) / seconds
    seconds, runs = timed(lambda: generate(model, prompt, [Settings(**WARM)], range(30), 48, chat=False))
    rows.append(
        [
            "Server: sweep of 8 by 4, against the 30-lane rate",
            f"{rate * seconds / sum(len(run.tokens) for run in runs):.2f}×",
            "",
        ]
    )
