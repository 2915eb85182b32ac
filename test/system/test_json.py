"""Fuzzes the readers of decay curves and models: a sound surface, or an error that says why."""

import json
import random

import numpy as np
import psycopg2
import pytest

from support import points
from test_bayes import EVENTS, VERSION_1
from test_decay import CURVES

ROUNDS = 2000

# The ends of the documented ranges are here, so that many mutants are read and then used.
NUMBERS = [0, 1e-100, 1e-9, 0.001, 0.005, 0.01, 0.1, 1, 1.5, 2, 10, 30, 50, 100, 10000, 1e9, 1e100]
JUNK = [None, True, "", "1", "TABLE", "é" * 99, "%s%n", -1, 1e300, 2 ** 31, 10 ** 400, [], {},
        [None], [[1, 2]], [2, 1], {"kind": {}}, *(curve["kind"] for curve in CURVES)]
KEYS = ["", "fit", "Kind", "é" * 99, "%s%n", *VERSION_1, *(key for c in CURVES for key in c)]


def slots(document):
    """Every container in the document, with each of its keys or indexes."""
    if isinstance(document, (dict, list)):
        for key in list(document) if isinstance(document, dict) else range(len(document)):
            yield document, key
            yield from slots(document[key])


def mutant(dice, sample):
    document = json.loads(json.dumps(sample))
    for _ in range(dice.randint(1, 3)):
        container, key = dice.choice([*slots(document)] or [({0: 0}, 0)])
        change = dice.random()
        if change < 0.75:
            container[key] = dice.choice(NUMBERS)
        elif change < 0.9:
            container[key] = json.loads(json.dumps(dice.choice(JUNK)))
        else:
            value = container.pop(key)
            if change < 0.95 and isinstance(container, dict):
                container[dice.choice(KEYS)] = value
    return json.dumps(document)


@pytest.mark.parametrize("call, samples", [
    ("geoprof_surface({}, decay => %s, cells => 100)", CURVES),
    ("geoprof_surface({}, decay => %s, cells => 100, metric => 'euclidean')", CURVES),
    ("geoprof_bayes({}, %s, cells => 100)", [VERSION_1]),
    ("geoprof_forecast({}, %s, cells => 100)", [VERSION_1]),
], ids=["manhattan", "euclidean", "bayes", "forecast"])
def test_mutants_give_a_surface_or_a_clear_error(db, call, samples):
    dice = random.Random(call)
    surfaces = 0
    for _ in range(ROUNDS):
        document = mutant(dice, dice.choice(samples))
        try:
            scores = db.raster(call.format(points(EVENTS[:4])), document).scores
        except psycopg2.Error as error:
            assert error.pgcode in ("22023", "22003", "22000", "54000"), document
            assert error.diag.message_hint, document
        else:
            assert np.min(scores) >= 0 and np.max(scores) == 1, document
            surfaces += 1
    assert ROUNDS / 10 < surfaces < ROUNDS * 0.9
