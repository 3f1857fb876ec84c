import threading

import pytest

from playground import Refusal, limits
from playground.ui import jobs
from playground.ui.jobs import BusyError, Jobs


def test_equal_requests_share_one_job_while_it_runs_and_after():
    pool, go, calls = Jobs(), threading.Event(), []

    def work(task, emit):
        calls.append(go.wait(10))

    joined = [pool.join("lesson", work) for _ in range(30)]
    pool.leave("lesson", joined[0])
    go.set()
    joined[0].ended.wait(10)
    assert {*joined, pool.join("lesson", work)} == {joined[0]}
    assert calls == [True]


def test_extra_requests_are_told_at_once_and_room_comes_back():
    pool, go = Jobs(), threading.Event()
    held = [pool.join(str(index), lambda task, emit: go.wait(10)) for index in range(limits.REQUESTS)]
    with pytest.raises(BusyError, match="busy"):
        pool.join("one more", print)
    pool.leave("0", held[0])
    assert pool.result(lambda task, emit: emit({"fine": True})) == {"fine": True}
    go.set()


def test_remembered_replies_are_bounded(monkeypatch):
    monkeypatch.setattr(jobs, "REMEMBERED_BYTES", 50_000)
    pool = Jobs()
    for index in range(50):
        pool.join(str(index), lambda task, emit: emit({"text": "x" * 10_000})).ended.wait(10)
    assert 0 < len(pool._remembered) <= 5


def test_a_crash_is_reported_without_logging_the_prompt(caplog):
    prompt = "a private prompt"
    with pytest.raises(Refusal, match="failed with KeyError"):
        Jobs().result(lambda task, emit: {}[prompt])
    assert "KeyError" in caplog.text and prompt not in caplog.text
