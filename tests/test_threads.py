"""However a thread fails, whoever waits for it hears of that."""

import _thread
import threading
from concurrent import futures

import pytest

from plyforge import threads
from plyforge.threads import Thread, ThreadPool


def fail(error):
    raise error


def test_calls_run_side_by_side():
    pool = ThreadPool(3)
    barrier = threading.Barrier(3)
    calls = [pool.submit(barrier.wait, 60) for _ in range(6)]
    assert sorted(map(pool.result, calls)) == [0, 0, 1, 1, 2, 2]
    pool.close()


@pytest.mark.parametrize("kind", [MemoryError, SystemExit, KeyboardInterrupt, BaseException])
def test_any_error_reaches_the_caller_and_the_pool_goes_on(kind):
    pool = ThreadPool(1)
    with pytest.raises(kind):
        pool.result(pool.submit(fail, kind()))
    assert pool.result(pool.submit(abs, -1)) == 1
    pool.close()


def test_a_thread_that_the_system_refuses(monkeypatch):
    monkeypatch.setattr(_thread, "start_new_thread", lambda *_: fail(RuntimeError("can't start new thread")))
    with pytest.raises(MemoryError):
        Thread(print)


def test_a_thread_that_dies_before_its_first_line(monkeypatch):
    monkeypatch.setattr(threads, "_run", lambda *_: None)
    pool = ThreadPool(2)
    with pytest.raises(MemoryError):
        pool.result(pool.submit(abs, -1))
    pool.close()


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
def test_a_thread_that_dies_while_it_reports_an_error(monkeypatch):
    monkeypatch.setattr(futures.Future, "set_exception", lambda *_: fail(MemoryError()))
    pool = ThreadPool(2)
    with pytest.raises(MemoryError, match="has died"):
        pool.result(pool.submit(fail, ValueError()))
    pool.close()


def test_a_forgotten_pool_leaves_no_thread():
    pool = ThreadPool(1)
    pool.result(pool.submit(abs, -1))
    [thread] = pool._threads
    del pool
    thread.join()  # which would never return
    assert thread._finished.acquire(blocking=False)
