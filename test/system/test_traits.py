"""The reader of traits and their similarity, against hand-worked cases and the definitions."""

import json
import os
import random

import pytest

from support import database_in

CASES = [  # a, b, Jaccard, taxonomic
    ({"a": "x"}, {" A ": " X"}, 1, 1),
    ({"a": "x"}, {"b": "x"}, None, None),
    ({"a": ["x", "y"]}, {"a": ["y", "z", "Z"], "b": 1}, 1 / 3, 2 / 4),
    ({"a": {"w": "r"}, "t": ["c", "k"]}, {"a": {"w": "s"}, "t": "c"}, 1 / 4, (0.5 + 0.5 + 2) / 5),
    ({"a": "w"}, {"a": {"w": {"r": "up"}}}, 0, 1 / 3),
    ({"a": "x", "b": "y"}, {"a": "y", "b": "x"}, 0, 0),
    ({"a": "x", "b": None, "c": "", "d": [], "e": {}}, dict.fromkeys("abcde", "x"), 1, 1),
    ({"a": False}, {"a": False}, 0, 0),
    ({"a": False, "b": 1}, {"a": False, "b": 1.0}, 1, 1),
    ({"a": False, "b": 1}, {"a": True, "b": "1"}, 1 / 2, 2 / 3),
    ({"rue": "ÉCOLE", "g": "ΟΔΟΣ"}, {"RUE": "école", "g": "οδος"}, 1, 1),
    (None, {"a": 1}, None, None)]


def similarities(db, a, b):
    return db.row("SELECT geoprof_similarity(a, b), geoprof_similarity(a, b, 'Taxonomic') AS t "
                  "FROM (VALUES (%s::jsonb, %s::jsonb)) AS v(a, b)", json.dumps(a), json.dumps(b))


@pytest.mark.parametrize("a, b, jaccard, taxonomic", CASES)
def test_hand_worked_cases(db, a, b, jaccard, taxonomic):
    assert similarities(db, a, b) == similarities(db, b, a) == pytest.approx((jaccard, taxonomic))


def paths(value, path=()):
    """Every path to a known value, `false` included."""
    if isinstance(value, dict):
        return {p for key, inner in value.items()
                for p in paths(inner, (*path, key.strip().lower()))}
    if isinstance(value, list):
        return {p for inner in value for p in paths(inner, path)}
    text = "" if value is None else str(value).strip().lower()
    return {(*path, text)} if text else set()


def by_definition(a, b):
    keys = {path[0] for path in paths(a)} & {path[0] for path in paths(b)}
    a, b = ({p for p in paths(side) if p[0] in keys and p[-1] != "false"} for side in (a, b))

    def nearest(p, others):
        return max([len(os.path.commonprefix([p[1:], q[1:]])) / (max(len(p), len(q)) - 1)
                    for q in others if q[0] == p[0]], default=0)
    likeness = sum(nearest(p, b) for p in a) + sum(nearest(p, a) for p in b)
    return (len(a & b) / max(len(a | b), 1), likeness / max(len(a) + len(b), 1)) if keys else (
        None, None)


def test_random_documents_equal_the_definitions(db):
    chance = random.Random(0)
    words = ["a", "A ", "b", "", " ", "é", "É", "true", "x" * 300, "X" * 300, '"\\']

    def document(depth, kind=None):
        kind = kind or chance.choice([dict, list, None, None] if depth < 5 else [None])
        if not kind:
            return chance.choice([*words, None, True, False, "FALSE", 1, "1", -2.5, 10 ** 40])
        inner = [document(depth + 1) for _ in range(chance.randrange(5))]
        return {chance.choice(words): value for value in inner} if kind is dict else inner
    for _ in range(1500):
        a, b = document(0, dict), document(0, dict)
        assert similarities(db, a, b) == pytest.approx(by_definition(a, b)), (a, b)


@pytest.mark.parametrize("traits, sqlstate, phrase", [
    ("'[1]'", "22023", "must be a JSON object"),
    ("(SELECT jsonb_build_object('a', jsonb_agg(n)) FROM generate_series(0, 1000) n)", "54000",
     "1000 values"),
    ("""('{"a":' || repeat('[', 16) || repeat(']', 16) || '}')::jsonb""", "54000", "16 levels"),
    ("(SELECT jsonb_object_agg(n, NULL) FROM generate_series(0, 10000) n)", "54000", "10000")])
def test_bad_traits_are_refused(db, traits, sqlstate, phrase):
    error = db.error(f"SELECT geoprof_similarity({traits}, '{{}}')")
    assert error.sqlstate == sqlstate and phrase in error.message_primary


@pytest.mark.parametrize("encoding", ["UTF8", "LATIN1"])
def test_letter_case_is_ignored_in_the_c_locale_too(db, encoding):
    with database_in(db, encoding) as other:
        assert similarities(other, {"a": "ÉCOLE"}, {"a": "école"}) == (1, 1)
