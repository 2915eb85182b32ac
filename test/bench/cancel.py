"""The longest wait for a cancel, by the clock, over moments all through each long call."""

from bench.harness import heading, report
from long_calls import CALLS, Backend, make_inputs


def run(db):
    heading("Worst delay of a cancel (the promise is 100 ms)")
    make_inputs(db)
    for name, sql in CALLS.items():
        with Backend(db) as backend:
            report(name, max(backend.interrupt(sql, 0.02 * 1.5 ** step).delay
                             for step in range(11)))
