"""A class on one server, over loopback: 30 visitors, one long replay and one sweep. Then 300 at once."""

import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from tests.benchmarks.common import Prompts, spread, table, timed
from tests.support import CODE, Server

SETTINGS = {"temperature": 0.7, "top_p": 0.9, "frequency_penalty": 0.3}


class Visitor:
    """Sends what the page sends."""

    def __init__(self, server, seed, waits, problems):
        self.server, self.waits, self.problems = server, waits, problems
        self.dice, self.prompts = random.Random(seed), Prompts(seed)

    def new_document(self, lanes=1):
        tracks = [{"settings": SETTINGS | {"presence_penalty": at / 2}, "tokens": []} for at in range(lanes)]
        return {"prompt": self.prompts.story(), "chat": False, "max_tokens": 64, "lanes": tracks}

    def run(self, document, measure=None, **wanted):
        started = time.perf_counter()
        for event in self.server.stream("run", document=document, lanes=[wanted] * len(document["lanes"])):
            if event["type"] == "failed":
                self.problems[event["message"]] += 1
            if event["type"] == "start" and not "".join(event["lanes"][0]["pieces"]).startswith(document["prompt"]):
                self.problems["Someone else's text"] += 1
            if event["type"] == "step" and measure:
                self.waits[measure].append(time.perf_counter() - started)
                measure = None
            if event.get("written"):
                document["lanes"][event["lane"]]["tokens"].append(event["token"])

    def ask(self, action, **request):
        if (reply := self.server.ask(action, **request))["type"] == "failed":
            self.problems[reply["message"]] += 1
        return reply

    def think(self):
        time.sleep(self.dice.uniform(1, 5))

    def explore(self):
        self.think()
        self.run(document := self.new_document(), "first token", until=64)
        steps = list(range(len(document["lanes"][0]["tokens"])))
        self.ask("findings", document=document)
        self.think()
        for _ in range(8):
            document["lanes"][0]["settings"]["frequency_penalty"] = self.dice.uniform(0, 2)
            self.run(document, "slider", read=steps[-1:])
        self.run(document, read=steps)
        self.think()
        link = self.ask("share", document=document, page=self.server.url)["link"]
        self.run(self.ask("open", fragment=link.partition("#")[2])["document"], read=steps)
        self.think()
        self.run(comparison := self.new_document(2), "first token", until=64)
        self.ask("parting", document=comparison)

    def replay(self):
        document = self.new_document()
        document["lanes"][0]["tokens"] = self.ask("replay", document=document, text=CODE + CODE)["tokens"][:4000]
        self.run(document, read=list(range(4000)))

    def sweep(self):
        self.ask(
            "sweep", document=self.new_document(), lane=0, key="frequency_penalty", first=0, last=1.4, values=8, seeds=4
        )


def main(options):
    waits, problems, memory = {"first token": [], "slider": []}, Counter(), []
    seeds = iter(random.Random(options.seed).sample(range(10**9), 1000))
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server, ThreadPoolExecutor(300) as pool:
        deadline, process = time.monotonic() + options.soak, psutil.Process(server.process.pid)

        def attend(activity, seed):
            visitor, rounds = Visitor(server, seed, waits, problems), 0
            while time.monotonic() < deadline:
                activity(visitor)
                rounds += 1
            return rounds

        visitors = [
            pool.submit(attend, activity, next(seeds))
            for activity in [Visitor.explore] * 30 + [Visitor.replay, Visitor.sweep]
        ]
        while time.monotonic() < deadline:
            time.sleep(options.soak / 10)
            memory.append(process.memory_info().rss / 1e9)
        *rounds, replays, sweeps = (visitor.result() for visitor in visitors)

        def rush(seed):
            own = Counter()
            visitor = Visitor(server, seed, waits, own)
            return timed(lambda: visitor.run(visitor.new_document(), until=32))[0], list(own)

        results = list(pool.map(rush, [next(seeds) for _ in range(300)]))
        refused = [seconds for seconds, messages in results if messages and "busy" in messages[0]]
        problems.update(message for _, messages in results for message in messages if "busy" not in message)
        after, messages = rush(next(seeds))
    rows = [
        ["First token, median / 95th percentile", spread(waits["first token"]), "2,000 ms"],
        ["Slider response", spread(waits["slider"]), "300 ms"],
        ["Work done", f"{sum(rounds)} visitor rounds, {replays} replays, {sweeps} sweeps", ""],
        ["Errors, or someone else's text", dict(problems) or "none", "none"],
        ["Resident GB, at each tenth", " ".join(f"{size:.2f}" for size in memory), "4, and flat"],
        ["300 at once: told that it is busy", f"{len(refused)}, in {spread(refused)}", "at once"],
        ["A 32-token run just after", messages or f"{1000 * after:.0f} ms", "works"],
    ]
    table([f"30 visitors for {options.soak} s", "Measured", "Target"], rows)
