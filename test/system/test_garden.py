"""Every function with every odd value of each argument, then with several at once:
a finite answer or a clear error, and never a crash or a hang."""

import contextlib
import os
import random
import re

import psycopg2
import pytest

from catalog import DATED_EVENTS, EVENTS, POINT, SOLVED, public_functions, typed
from oddities import BY_TYPE, JOURNEYS, MODELS, TRAITS, json_values
from support import Database

CLEAR_ERRORS = {"22023", "22000", "22003", "54000"}
QUERY_ARGUMENTS = {"streets", "source", "target", "model"}  # the server judges these as SQL
QUOTE_THEIR_INPUT = {"geoprof_check", "geoprof_clean", "geoprof_event", "geoprof_place"}
NOT_FINITE = re.compile(r"(?<![\w+/])(nan|inf|infinity)(?![\w+/])", re.I)
MIXTURES = 40 * int(os.environ.get("GEOPROF_EFFORT", 1))
DECAYS = [
    {"kind": "rossmo", "b": 300, "f": 1, "g": 2},
    {"kind": "table", "distances": [100, 900], "values": [1, 0.5]}]

with contextlib.closing(Database()) as catalog:
    FUNCTIONS = public_functions(catalog)


@pytest.fixture(scope="module")
def odd_values(db):
    db.execute("SET statement_timeout = '20s'; SET client_min_messages = error; SET jit = off")
    fitted = [db.value("SELECT geoprof_fit_decay('{120,340,560,410,900,1500}', %s)", kind)
              for kind in ("linear", "exponential", "normal", "lognormal", "truncated_exponential")]
    model = db.value(f"""SELECT geoprof_calibrate(geoprof_simulate({POINT}, 8, 300, seed), {POINT})
                         FROM generate_series(1, 40) AS seed""")
    for kind, values in BY_TYPE.items():
        for value in values:
            db.execute(f"SELECT {typed(value, kind)} IS NULL")
    links = db.value(f"""SELECT geoprof_calibrate_links(event, event.id < 'case 4')
                         FROM unnest({DATED_EVENTS}) AS event""")
    with_types = db.value(f"SELECT geoprof_calibrate(events, anchor, type) FROM ({SOLVED}) AS s")
    by_name = {"decay": json_values(DECAYS + fitted), "journeys": JOURNEYS,
               "model": json_values([model, with_types, links, *MODELS]),
               "traits": TRAITS, "a": TRAITS, "b": TRAITS, "details": TRAITS}

    def values_for(name, kind):
        values = by_name[name] if kind == "jsonb" or name == "journeys" else BY_TYPE[kind]
        # These are sound requests for millions of cells, which are only slow to spell out.
        return ["NULL", *(value for value in values
                          if name != "cell_size" or value not in ("0.5", "1"))]
    return values_for


def as_text(db, function):
    """A select list that spells out every number in the function's result."""
    spelled = {"geometry": "ST_AsText({0})",
               "geometry[]": "ARRAY(SELECT ST_AsText(g) FROM unnest({0}) AS g)",
               "raster": "ST_MetaData({0}), CASE WHEN ST_Width({0}) * ST_Height({0}) < 1e5::int "
                         "THEN ST_DumpValues({0}, 1) END"}
    columns = db.execute(function.query() + " LIMIT 0").description
    kinds = [db.value("SELECT format_type(%s, NULL)", column.type_code) for column in columns]
    return ", ".join(spelled.get(kind, "{0}").format(f'"{column.name}"')
                     for column, kind in zip(columns, kinds))


def fault(db, function, select_list, changes):
    try:
        text = db.value(f"""SELECT string_agg(concat_ws(' ', {select_list}), ' ')
                            FROM ({function.query(changes)} OFFSET 0) AS result""")
    except psycopg2.Error as error:
        assert not db.connection.closed, f"crash with {changes}"
        is_sql = any(name in QUERY_ARGUMENTS and kind != "jsonb" and name in changes
                     for name, kind in zip(function.names, function.types))
        if error.pgcode in CLEAR_ERRORS or (is_sql and error.pgcode.startswith("42")):
            return None
        return f"{error.pgcode} {error.diag.message_primary}"
    if function.name not in QUOTE_THEIR_INPUT and NOT_FINITE.search(text or ""):
        return "not finite: " + text[max(NOT_FINITE.search(text).start() - 60, 0):][:90]
    return None


@pytest.mark.parametrize("function", FUNCTIONS, ids=str)
def test_odd_arguments(db, odd_values, function):
    select_list = as_text(db, function)
    choices = {name: odd_values(name, kind) for name, kind in zip(function.names, function.types)}
    cases = [{name: value} for name, values in choices.items() for value in values]
    chance = random.Random(str(function))
    for _ in range(MIXTURES if len(choices) > 1 else 0):
        names = chance.sample(list(choices), min(len(choices), chance.choice([2, 3])))
        cases.append({name: chance.choice(choices[name]) for name in names})
    faults = [f"{found} <- {str(changes).replace(EVENTS, 'EVENTS')[:400]}" for changes in cases
              if (found := fault(db, function, select_list, changes))]
    assert not faults, "\n".join(faults[:12])
