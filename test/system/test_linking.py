"""Candidates, proposed series and calibration: what counts as evidence, and how accurate it is."""

import json
import math
import random

import numpy as np
import psycopg2
import pytest

import linking_trials as trials

POOL = "ARRAY(SELECT event FROM town)"


@pytest.fixture(scope="module", autouse=True)
def town(db):
    db.execute("SET jit = off")
    trials.simulate(db, "town", "signal", "signal", missing=0.2, series=30, lone=200)


def event(x=5000, y=5000, id="NULL", occurred="NULL", until="NULL", traits=None):
    return (f"geoprof_event(ST_Point({x}, {y}), ({id})::text, {occurred}::timestamp, "
            f"{until}::timestamp, traits => '{json.dumps(traits)}')")


def probes(db, series, *others, pool=POOL):
    """The rows of geoprof_candidates for `others`, in their order, once added to the pool."""
    return db.rows(f"""
        SELECT * FROM geoprof_candidates(ARRAY[{series}], ARRAY[{', '.join(others)}] || {pool},
                                         top => 10000)
        WHERE ordinal <= {len(others)} ORDER BY ordinal""")


def evidence(db, *arguments, **options):
    return [row.evidence for row in probes(db, *arguments, **options)]


def test_nearer_in_space_or_time_is_more_evidence(db):
    near, far, late = evidence(
        db, event(occurred="'2024-06-01'"), event(5100, occurred="'2024-06-02'"),
        event(7000, occurred="'2024-06-02'"), event(5100, occurred="'2024-11-02'"))
    assert near > max(far, late) + 2


def test_a_rare_trait_counts_more_than_a_common_one_and_unknowns_count_nothing(db):
    series = event(traits={"key 0": "value 0", "key 1": "value 7", "forced": False})
    none, null, absent, common, rare, spelt, other = evidence(db, series, *(
        event(5200, traits=traits) for traits in (
            None, {"key 0": None, "key 1": " ", "key 2": "value 1"}, {"forced": False},
            {"key 0": "value 0"}, {"key 1": "value 7"}, {" KEY 1": ["Value 7 "]},
            {"key 0": "value 1"})))
    assert rare == spelt > common > none > other
    assert none == null == absent


def test_a_date_has_no_hour_and_a_long_window_counts_for_less(db):
    same, opposite, dated, vague = evidence(
        db, event(occurred="'2024-06-01 00:10'"), event(occurred="'2024-06-03 00:20'"),
        event(occurred="'2024-06-02 12:20'"), event(occurred="'2024-06-03'"),
        event(occurred="'2024-03-01'", until="'2024-10-01'"))
    assert same > dated > opposite
    assert dated > vague


def test_candidates_are_described_by_the_nearest_events(db):
    series = ", ".join([event(0, 0, occurred="'2024-06-01'", traits={"a": 1, "b": 1}),
                        event(900, 0, occurred="'2024-06-20'", until="'2024-06-22'",
                              traits={"a": 2})])
    rows = probes(db, series, event(300, 400, occurred="'2024-06-25'", traits={"a": 1, "b": 2}),
                  event(900, 50, occurred="'2024-06-22 23:00'"), event(0, 0))
    assert [(row.distance, row.days, row.similarity) for row in rows] == [
        (500, 3, pytest.approx((1 / 3 + 0) / 2)), (50, 0, None), (0, None, None)]


def test_a_long_series_has_exact_gaps_and_distances(db):
    db.execute("""
        SELECT setseed(0);
        CREATE TEMP TABLE windows AS
        SELECT *, occurred + floor(4 * random() ^ 4) * interval '1 day' AS until
        FROM (SELECT n, ST_Point(1e4 * random(), 1e4 * random()) AS geom, mod(n, 2) AS whole,
                     timestamp '2024-01-01' + floor(900 * random()) * interval '1 day'
                         + (1 - mod(n, 2)) * interval '7 hours' AS occurred
              FROM generate_series(1, 500) AS n) AS q""")
    events = "SELECT geoprof_event(geom, n, occurred, until) FROM windows"
    rows = db.rows(f"""
        SELECT c.days, c.distance, min(ST_Distance(a.geom, b.geom)) AS nearest, min(greatest(0,
            extract(epoch FROM a.occurred - b.until) / 86400 - b.whole * (1 - a.whole),
            extract(epoch FROM b.occurred - a.until) / 86400 - a.whole * (1 - b.whole)))::float8
        FROM geoprof_candidates(ARRAY({events} WHERE n <= 150), ARRAY({events}), top => 500) AS c
        JOIN windows AS a ON a.n = c.id::int JOIN windows AS b ON b.n <= 150
        GROUP BY c.id, 1, 2""")
    assert len(rows) == 350
    for row in rows:
        assert (row.days, row.distance) == pytest.approx((row.min, row.nearest))


def test_members_are_left_out_by_id_but_null_ids_match_nothing(db):
    rows = probes(db, f"{event(id='-1')}, {event()}", event(10, id="-1"), event(), event(id="-2"))
    assert [row.ordinal for row in rows] == [2, 3]
    assert rows[0].rank == rows[1].rank


def test_evidence_for_a_model_equals_its_formula(db):
    """Few enough for every sum to be exact but for the table of the falloff."""
    model = {"kind": "links", "version": 1, "crimes": 0, "series": 0, "links": 1, "offset": 0.25,
             "distance": {"scale": 100, "exponent": 2, "tail": 0},
             "days": {"scale": 5, "exponent": 1, "tail": 0}, "cycles": {}, "traits": {"k": 0.5},
             "slopes": {"distance": 0.8, "days": 1, "cycles": 0, "traits": 0.9}}
    xs, days, values = np.array([0, 150, 900, 4000.]), np.array([1, 4, 20, 9.]), "aabb"
    events = [event(x, 0, i, f"'2024-01-{day:.0f}'", traits={"k": value})
              for i, (x, day, value) in enumerate(zip(xs, days, values))]

    def part(positions, scale, exponent, unseen):
        falloffs = (1 + abs(positions - positions[:, None]) / scale) ** -exponent
        usual = (falloffs.sum(axis=1) - 1 + 30 * unseen) / (3 + 30)
        return np.log(falloffs[0] / np.sqrt(usual[0] * usual))[1:]

    expected = (0.25 + 0.8 * part(xs, 100, 2, 0.01) + part(days, 5, 1, 0.04)
                + 0.9 * np.log([0.5 + 0.5 / 0.5, 0.5, 0.5]))
    assert db.column(f"""SELECT evidence FROM geoprof_candidates(ARRAY[{events[0]}],
                         ARRAY[{', '.join(events)}], %s) ORDER BY id""",
                     json.dumps(model)) == pytest.approx(expected, abs=0.02)


def test_a_handful_of_rows_gives_its_obvious_series_named_after_the_earliest(db):
    rows = [(0, 0, 12, "03-05"), (80, 50, 9, "03-02"), (30, 90, 10, "03-02"), (60, 10, 3, None),
            (9000, 9000, "NULL", "08-01"), (9050, 9020, 5, "08-03"), (4000, 300, 6, "11-20")]
    events = ", ".join(event(x, y, id, f"'2024-{day}'" if day else "NULL")
                       for x, y, id, day in rows)
    assert db.column(f"SELECT series FROM geoprof_link(ARRAY[{events}])") == [
        "9", "9", "9", "9", "5", "5", None]


def test_a_multipoint_is_one_incident(db):
    both = "geoprof_event('MULTIPOINT(0 0, 5 5, 9000 0)'::geometry)"
    assert db.rows(f"SELECT series FROM geoprof_link(ARRAY[{both}])") == [(None,)]
    assert db.column(
        f"SELECT series FROM geoprof_link(ARRAY[{both}, {event(9000, 9)}])") == ["1", "1"]
    assert [row.distance for row in probes(db, event(9000, 9), both)] == [9]


def test_rows_with_one_id_place_and_time_are_one_incident(db):
    def results(table):
        pool = f"ARRAY(SELECT event FROM {table})"
        return [db.rows(query) for query in (
            f"SELECT DISTINCT id, series, evidence FROM geoprof_link({pool}) ORDER BY id",
            f"""SELECT id, rank, evidence FROM geoprof_candidates(
                    ARRAY(SELECT event FROM {table} WHERE series = 2), {pool})""",
            f"SELECT geoprof_calibrate_links(event, series) FROM {table}")]
    joined = "town, generate_series(0, id % 3)"
    assert results(joined) == results("town")
    assert db.column(f"SELECT ordinal FROM geoprof_link(ARRAY(SELECT event FROM {joined}))") == (
        db.column(f"SELECT row_number() OVER () FROM {joined}"))


def test_a_reused_id_at_another_time_is_another_incident(db):
    events = ", ".join(event(id=1, occurred=f"'2024-03-0{day}'") for day in (1, 2))
    assert db.column(f"SELECT series FROM geoprof_link(ARRAY[{events}])") == ["1", "1"]


@pytest.mark.parametrize("codes, traits", [
    ("05", "NULL"), ("0[567]", "NULL"),
    ("05", "jsonb_build_object('code', crime_code, 'kind', description)")])
def test_real_incidents_form_the_same_series_in_any_srid(own_db, real_data, codes, traits):
    own_db.load_csv("incidents", "st_louis.csv")
    feet, *others = (set(own_db.rows(f"""
        SELECT id, series FROM geoprof_link(ARRAY(
            SELECT geoprof_event(ST_Transform(ST_Point(x::float8, y::float8, 102696), {srid}), id,
                                 occurred_at::timestamp, traits => {traits})
            FROM incidents WHERE x <> '0' AND crime_code ~ '^{codes}'))
        WHERE series IS NOT NULL""")) for srid in (102696, 4326, 26916))
    for other in others:
        assert len(feet & other) > 0.85 * len(feet | other)


def test_a_higher_threshold_links_fewer_and_is_met(db):
    low, high = (db.row(f"SELECT count(series), min(evidence) FROM geoprof_link({POOL}, NULL, %s)",
                        threshold) for threshold in (3, 7))
    assert low.count > high.count > 0
    assert low.min >= 3 and high.min >= 7


def test_results_do_not_depend_on_order_or_threads(own_db):
    trials.simulate(own_db, "town", "signal", "signal", missing=0.2, series=300, lone=4000)

    def results(order, threads):
        own_db.execute(f"SET geoprof.max_threads = {threads}")
        pool = f"ARRAY(SELECT event FROM town ORDER BY {order})"
        return [own_db.rows(query) for query in (
            f"SELECT id, series, evidence FROM geoprof_link({pool}) ORDER BY id",
            f"""SELECT id, evidence, similarity FROM geoprof_candidates(
                    ARRAY(SELECT event FROM town WHERE id < 100 ORDER BY {order}), {pool})""",
            f"SELECT geoprof_calibrate_links(event, series ORDER BY {order}) FROM town")]
    assert results("id", 1) == results("md5(id::text)", 4)


def test_results_do_not_depend_on_the_names_of_ids_or_traits(db):
    plain, renamed = (db.column(f"""
        SELECT coalesce(evidence, 0) FROM geoprof_link(ARRAY(
            SELECT geoprof_event((event).geom, '{prefix}' || id, (event).occurred,
                                 traits => replace((event).traits::text, 'e', '{prefix}e')::jsonb)
            FROM town ORDER BY id))""") for prefix in ("", "M.O. "))
    assert plain == pytest.approx(renamed, abs=1e-5)


@pytest.mark.parametrize("srid", [4326, 3857, 2263])
def test_any_srid_and_dirty_rows_give_the_same_candidates(db, srid):
    def found(srid, dirt=""):
        pool = f"""SELECT geoprof_event(
                       ST_Transform(ST_SetSRID(ST_Translate(geom, 58e4, 451e4), 32618), {srid}),
                       e.id, occurred, traits => traits)
                   FROM town, LATERAL (SELECT (event).*) AS e"""
        return db.rows(f"""SELECT id, evidence, distance FROM geoprof_candidates(
            ARRAY({pool} WHERE series = 2 LIMIT 2), ARRAY({pool}) {dirt}, NULL, 3)""")
    dirt = f"|| ARRAY[NULL, geoprof_event(NULL::geometry), geoprof_event(ST_Point(0, 0, {srid}))]"
    for clean, dirty in zip(found(32618), found(srid, dirt), strict=True):
        assert clean.id == dirty.id
        assert clean.evidence == pytest.approx(dirty.evidence, abs=0.3)
        assert clean.distance == pytest.approx(dirty.distance, rel=0.005)


def test_keys_that_say_one_thing_twice_are_discounted(db):
    def gain(keys):
        pool = f"""ARRAY(SELECT geoprof_event((event).geom, id, (event).occurred, traits => (
                       SELECT jsonb_object_agg(key, (event).traits -> 'key 0')
                       FROM generate_series(1, {keys}) AS key)) FROM town)"""
        rare = {key: "value 6" for key in range(1, keys + 1)}
        match, unknown = evidence(db, event(traits=rare), event(traits=rare), event(), pool=pool)
        return match - unknown
    assert gain(4) == pytest.approx(gain(1), rel=0.4)


def test_thousands_at_one_address_on_one_day_are_no_series(db):
    assert db.row("""
        SELECT count(*), count(series) AS linked
        FROM geoprof_link(array_fill(geoprof_event(ST_Point(1, 1), occurred => date '2024-01-01'),
                                     '{50000}'))""") == (50000, 0)


def test_a_model_holds_no_places_or_values_and_needs_a_link(db):
    model = db.value("SELECT geoprof_calibrate_links(event, series) FROM town")
    assert model == db.value("""
        SELECT geoprof_calibrate_links(event, CASE WHEN series < 30 THEN 'S' || series END)
        FROM town""")
    assert (model["version"], model["series"]) == (1, 30)
    assert "value" not in json.dumps(model) and len(json.dumps(model)) < 600
    # Each of two crimes follows a habit three times in four.
    assert np.mean(list(model["traits"].values())) == pytest.approx(0.75 ** 2, abs=0.12)
    assert db.value("SELECT geoprof_calibrate_links(event, id) FROM town") is None


def test_a_spoiled_model_gives_finite_evidence_or_a_clear_error(db):
    sound = db.value("SELECT geoprof_calibrate_links(event, series)::text FROM town")
    odd = [None, "x", [], {}, {"x": 1}, True, -1, 0, 1e-300, 1e-9, 0.1, 0.99, 1, 3, 12, 20, -20,
           1e12, 1e300, 10 ** 400]
    chance, outcomes = random.Random(0), set()
    for _ in range(400):
        model = json.loads(sound)
        for _ in range(chance.randint(1, 3)):
            part = chance.choice([model, *(v for v in model.values() if v and isinstance(v, dict))])
            part[chance.choice(list(part))] = json.loads(json.dumps(chance.choice(odd)))
        try:
            values = db.column(f"""
                SELECT evidence FROM geoprof_candidates(({POOL})[:3], ({POOL})[:40], %s) UNION ALL
                SELECT evidence FROM geoprof_link(({POOL})[:40], %s) WHERE series IS NOT NULL""",
                               *[json.dumps(model)] * 2)
            assert len(values) >= 37 and all(map(math.isfinite, values)), model
            outcomes.add("read")
        except psycopg2.Error as error:
            assert error.pgcode == "22023" and "model" in error.diag.message_primary, model
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.fixture(scope="module")
def simulated(db):
    """The share of left-out crimes that rank first, and F1: with no model, then calibrated."""
    def measure(**options):
        trials.simulate(db, "simulated", series=40, lone=200, **options)
        return np.array([(np.mean(trials.left_out_ranks(db, "simulated", models, 2) == 1),
                          trials.pair_scores(db, "simulated", models)[2])
                         for models in ((None,), trials.fold_models(db, "simulated"))])
    plain = measure()
    return lambda **options: measure(**options) - plain


@pytest.mark.parametrize("clue", ["traits", "hours"])
def test_a_clue_helps_if_it_carries_a_signal_and_costs_little_if_not(simulated, clue):
    assert (simulated(**{clue: "signal"}) > 0.08).all()
    assert (simulated(**{clue: "signal"}, missing=0.6) > -0.03).all()
    assert (simulated(**{clue: "noise"}) > -0.06).all()


@pytest.fixture(scope="module")
def israel_models(db, real_data):
    trials.load_israel(db, "israel")
    return trials.fold_models(db, "israel")


@pytest.mark.parametrize("calibrated, first, top_ten, f1", [(False, 0.35, 0.63, 0.23),
                                                            (True, 0.38, 0.68, 0.27)])
def test_real_series_are_found(db, israel_models, calibrated, first, top_ten, f1):
    models = israel_models if calibrated else (None,)
    ranks = trials.left_out_ranks(db, "israel", models, every=1 if calibrated else 3)
    assert np.mean(ranks == 1) >= first and np.mean(ranks <= 10) >= top_ten
    assert trials.pair_scores(db, "israel", models)[2] >= f1


def test_calibrated_evidence_is_honest_on_real_series(db, israel_models):
    factors = [1, 10, 100]
    seen = trials.observed_factors(db, "israel", israel_models, factors, every=3)
    assert np.abs(np.log(seen / factors)).max() < math.log(1.6)
