import threading

import pytest

from playground import limits
from playground.actions.events import File
from playground.ui import jobs
from playground.ui.jobs import BusyError, Jobs


def waiting_for(go, calls):
    async def work(task, emit):
        calls.append(go.wait(10))
        return True

    return work


def test_equal_requests_share_one_job_while_it_runs_and_after():
    pool, go, calls = Jobs(), threading.Event(), []
    joined = [pool.join("lesson", waiting_for(go, calls)) for _ in range(30)]
    pool.leave("lesson", joined[0])
    go.set()
    joined[0].ended.wait(10)
    assert {*joined, pool.join("lesson", waiting_for(go, calls))} == {joined[0]}
    assert calls == [True]


def test_extra_requests_are_told_at_once_and_room_comes_back():
    pool, go = Jobs(), threading.Event()
    held = [pool.join(str(index), waiting_for(go, [])) for index in range(limits.REQUESTS)]
    with pytest.raises(BusyError, match="busy"):
        pool.join("one more", waiting_for(go, []))
    pool.leave("0", held[0])
    admitted = pool.join("one more", waiting_for(go, []))
    go.set()
    assert admitted.ended.wait(10) and admitted.succeeded


def test_remembered_replies_are_bounded(monkeypatch):
    async def work(task, emit):
        emit(File("big", "x" * 10_000))
        return True

    monkeypatch.setattr(jobs, "REMEMBERED_BYTES", 50_000)
    pool = Jobs()
    for index in range(50):
        pool.join(str(index), work).ended.wait(10)
    assert 0 < len(pool._remembered) <= 5
