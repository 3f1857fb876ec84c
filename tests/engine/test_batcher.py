"""The scheduler's promises, on a stand-in network whose logits depend on every earlier token."""

import zlib

import numpy as np
import pytest

from playground.engine.batcher import Batcher
from playground.engine.network import BlockingNetwork, Pace
from playground.engine.strand import Strand
from playground.engine.threads import granted_cores


def next_token(text):
    """Mostly a loop, so that guesses are tried, and often wrong."""
    scramble = zlib.crc32(bytes(text))
    return text[-3] if scramble % 5 and len(text) > 2 else scramble % 16


class Checking(BlockingNetwork):
    def __init__(self, slots):
        self.slots, self.texts = slots, {}

    def compute(self, spans):
        for span in spans:
            for at, token in enumerate(span.tokens, len(span.slots) - len(span.tokens)):
                self.texts[span.slots[at]] = [*(self.texts[span.slots[at - 1]] if at else []), token]
            assert [self.texts[slot][-1] for slot in span.slots] == self.texts[span.slots[-1]]

    def logits(self, slots):
        return np.eye(16, dtype=np.float32)[[next_token(self.texts[slot]) for slot in slots]]


def writer(batcher, tokens, count, **details):
    strand = Strand(tokens, new_tokens=count, **{"pick": lambda logits: int(logits.argmax())} | details)
    batcher.waiting.append(strand)
    return strand


def run_round(batcher):
    for _ in batcher.round().__await__():
        pass  # it lets other work go first, and there is none


def finish(batcher):
    for _ in range(100_000):
        if not batcher.busy:
            return
        run_round(batcher)
    raise AssertionError("The strands never finished.")


def one_at_a_time(tokens, count):
    text = list(tokens)
    for _ in range(count):
        text.append(next_token(text))
    return text


@pytest.mark.parametrize(
    "pace", [Pace(), Pace(runs_apart=True, usual_slots=40, prefill_rows=5)], ids=["local", "apart"]
)
@pytest.mark.parametrize("slots", [70, 200, 10_000])
def test_joining_leaving_guessing_and_eviction_change_no_token(slots, pace):
    network = Checking(slots)
    network.pace = pace
    random, batcher, started = np.random.default_rng(slots), Batcher(network), []
    for _ in range(300):
        prompt, count = random.integers(0, 2, random.integers(1, 25)).tolist(), int(random.integers(1, 40))
        started.append((writer(batcher, prompt, count, owner=int(random.integers(1, 4))), one_at_a_time(prompt, count)))
        if random.random() < 0.2:
            started[random.integers(len(started))][0].done.cancel()
        for _ in range(random.integers(0, 9)):
            run_round(batcher)
    finish(batcher)
    for strand, expected in started:
        assert strand.done.cancelled() or (strand.done.result() is None and strand.tokens == expected)
    assert not any(strand.unrecorded for strand, _ in started if not strand.done.cancelled())
    assert batcher.tree.unheld == slots


def test_a_prefix_is_computed_once_and_reading_it_again_takes_no_pass():
    batcher, prompt = Batcher(Checking(1000)), list(range(16)) * 20
    for _ in range(30):
        writer(batcher, prompt, 1)
    finish(batcher)
    assert batcher.computed_tokens == len(prompt)
    passes, read = batcher.passes, []
    writer(batcher, prompt, 0, positions=[200, 5, 319], read=lambda position, logits: read.append(position))
    finish(batcher)
    assert (read, batcher.passes) == ([200, 5, 319], passes)


def test_recent_logits_are_reused_but_never_for_a_slots_next_text(monkeypatch):
    random, network, asked = np.random.default_rng(0), Checking(60), []
    batcher, real = Batcher(network), network.logits
    monkeypatch.setattr(network, "logits", lambda slots: asked.append(slots) or real(slots))
    for _ in range(40):
        text = random.integers(0, 16, 25).tolist()
        for again in (False, True):
            asked.clear()
            read = {}
            writer(batcher, text, 0, positions=range(1, 25), read=read.__setitem__)
            finish(batcher)
            assert [read[at].argmax() for at in range(1, 25)] == [next_token(text[:at]) for at in range(1, 25)]
            assert bool(asked) != again


def test_an_earlier_run_is_checked_many_tokens_to_a_pass():
    batcher, expected = Batcher(Checking(1000)), one_at_a_time([1, 2, 3], 200)
    strand = writer(batcher, [1, 2, 3], 200, earlier=expected)
    finish(batcher)
    assert strand.tokens == expected
    assert batcher.passes < 70


def test_guessing_backs_off_when_it_never_pays():
    batcher, tokens = Batcher(Checking(5000)), iter(np.random.default_rng(0).integers(0, 200, 1000).tolist())
    writer(batcher, [1], 1000, pick=lambda logits: next(tokens))
    finish(batcher)
    assert batcher.computed_tokens < 1100


def test_a_step_waits_for_neither_a_long_replay_nor_a_sweep():
    batcher = Batcher(Checking(10_000))
    writer(batcher, [3] * 4000, 1)
    for seed in range(64):
        writer(batcher, [seed, 1], 50, owner="sweep")
    run_round(batcher)
    before, step = batcher.computed_tokens, writer(batcher, [9, 8, 7], 1)
    run_round(batcher)
    assert step.done.done()
    assert batcher.computed_tokens - before < Pace.shared_prefill_rows + 64


def test_one_strands_failure_harms_no_other():
    batcher = Batcher(Checking(1000))
    failing, healthy = writer(batcher, [1, 2], 20, pick=lambda logits: 1 // 0), writer(batcher, [1, 2], 20)
    finish(batcher)
    assert isinstance(failing.done.exception(), ZeroDivisionError)
    assert healthy.tokens == one_at_a_time([1, 2], 20)


def test_a_failed_pass_leaves_nothing_wrong_in_the_cache(monkeypatch):
    batcher = Batcher(Checking(1000))
    with monkeypatch.context() as patch:
        patch.setattr(batcher.network, "compute", lambda spans: 1 // 0)
        failed = writer(batcher, [1, 2], 20)
        finish(batcher)
    again = writer(batcher, [1, 2], 20)
    finish(batcher)
    assert isinstance(failed.done.exception(), ZeroDivisionError)
    assert again.tokens == one_at_a_time([1, 2], 20)


def test_threads_follow_the_cores_granted(tmp_path, monkeypatch):
    quota = tmp_path / "cpu.max"
    quota.write_text("100000 100000")
    monkeypatch.delenv("CPU_CORES", raising=False)
    assert granted_cores(quota) == 1
    monkeypatch.setenv("CPU_CORES", "3")
    assert granted_cores(quota) == 3
