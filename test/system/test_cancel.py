"""Long calls stop soon after a cancel, and leave no thread or memory behind.

Delays are measured in the backend's own processor time, so a busy machine cannot fail a test;
test/bench/cancel.py reports them by the clock."""

import os

import pytest

from long_calls import CALLS, Backend, make_inputs

PROMISE = 0.1


@pytest.fixture(scope="module", autouse=True)
def inputs(db):
    make_inputs(db)


@pytest.mark.parametrize("call", CALLS)
def test_a_cancel_is_answered(db, call):
    with Backend(db) as backend:
        # As far as any later call gets, so that what is set up only once is there already.
        backend.interrupt(CALLS[call], after=0.3)
        memory = backend.status("RssAnon")
        for after in 0.02, 0.15, 0.3:
            # A missing tick is slow every time; a virtual machine stalling on fresh memory is not.
            for _ in range(4):
                stop = backend.interrupt(CALLS[call], after)
                assert stop.sqlstate in ("57014", None)
                if stop.processor_delay < PROMISE:
                    break
            assert stop.processor_delay < PROMISE
        assert backend.status("Threads") == 1
        assert backend.status("RssAnon") < memory + 70000  # kB; glibc may keep 64 MB


def test_threads_run_only_in_large_calls_and_end_with_the_backend(db):
    with Backend(db) as backend:
        stop = backend.interrupt(CALLS["euclidean"], after=0.3, how="pg_terminate_backend")
        assert backend.connection.connection.closed
        assert stop.threads == min(len(os.sched_getaffinity(0)), 8)
    with Backend(db) as backend:
        assert backend.interrupt("""SELECT count(geoprof_surface(events[i:i + 9], cells => 10000))
                                    FROM small, generate_series(1, 100000) AS n, mod(n, 20) AS i""",
                                 after=0.2).threads == 1


def test_a_timeout_is_answered(db):
    with Backend(db) as backend:
        backend.connection.execute("SET statement_timeout = 200")
        assert backend.connection.error(CALLS["euclidean"]).sqlstate == "57014"
        assert backend.status("Threads") == 1


def test_a_thread_that_cannot_start_is_survived(db):
    query = "SELECT md5(geoprof_surface(events, cells => 1000000)::text) FROM small"
    with Backend(db) as backend:
        backend.limit("nproc", 1)
        assert backend.connection.value(query) == db.value(query)
        assert backend.interrupt(CALLS["euclidean"], after=0.3).threads == 1
