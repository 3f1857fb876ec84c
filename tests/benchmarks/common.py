import random
import time
from statistics import median, quantiles

SUBJECTS = [
    "baker",
    "diver",
    "astronomer",
    "ferryman",
    "beekeeper",
    "locksmith",
    "nurse",
    "cartographer",
    "shepherd",
    "tailor",
    "violinist",
    "geologist",
]
PLACES = [
    "desert",
    "harbour",
    "glacier",
    "library",
    "orchard",
    "market",
    "island",
    "railway",
    "monastery",
    "swamp",
    "observatory",
    "mine",
]
EVENTS = ["storm", "wedding", "theft", "flood", "election", "eclipse", "strike", "festival", "drought", "shipwreck"]


class Prompts:
    """Prompts put together at random, so that none has been tuned to or cached."""

    def __init__(self, seed):
        self.dice = random.Random(seed)

    def _words(self):
        return (self.dice.choice(words) for words in (SUBJECTS, PLACES, EVENTS))

    def story(self):
        subject, place, event = self._words()
        return f"In {self.dice.randint(1700, 1999)}, a {subject} came to the {place} just before the {event}. This is the long story of what happened."

    def loop(self):
        subject, place, _ = self._words()
        return " ".join([f"{self.dice.randint(2, 999)} {subject}s went to the {place}."] * 4)


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def spread(seconds):
    return f"{1000 * median(seconds):.0f} / {1000 * quantiles(seconds, n=20, method='inclusive')[-1]:.0f} ms"


def table(head, rows):
    print()
    for row in (head, ["---"] * len(head), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
