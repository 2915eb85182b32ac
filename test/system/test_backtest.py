"""geoprof_backtest against the same trial done one series at a time and scored in NumPy."""

import numpy as np
import pytest
from scipy import stats

import backtest
from backtest import Case, geometric_mean, search_area
from support import points

SOURCE = "SELECT events, anchor, type, series % 3 AS fold_by FROM solved"


def summary(db, source=SOURCE, options=""):
    rows = db.rows(f"SELECT * FROM geoprof_backtest(%s {options})", source)
    return {row.method: row for row in rows}


@pytest.fixture(scope="module")
def cases(db):
    random = np.random.default_rng(1)
    homes = random.normal(0, 1500, (24, 2))
    cases = [Case(i, random.normal(home, 400 if i % 2 else 1200, (4 + i % 5, 2)), home)
             for i, home in enumerate(homes)]
    backtest.load_solved(db, cases)
    db.execute("ALTER TABLE solved ADD type text; UPDATE solved SET type = mod(series, 2)")
    return cases


def by_hand(db, case):
    """Square kilometres by each method, and the level of the zone where there is one."""
    others = f"FROM solved WHERE mod(series, 3) <> {case.series % 3}"
    journeys = f"ARRAY(SELECT ST_MakeLine(anchor, unnest(events)) {others})"
    plain = f"(SELECT model FROM lessons WHERE fold = {case.series % 3})"
    settings = {
        "bayes": "NULL", "calibrated": plain, "typed": plain.replace("model", "typed"),
        "journeys": f"{plain}, journeys => {journeys}"}
    results = {name: (area, np.nan) for name, area in
               zip(["rossmo", "center", "rings"], backtest.rival_areas(db, case).values())}
    for name, model in settings.items():
        shared = backtest.surface(db, "geoprof_bayes", case, model)
        results[name] = (search_area(shared, case.answer),
                         backtest.level(db, "geoprof_bayes", case, model))
    return results


def test_every_figure_equals_the_trial_done_by_hand(db, cases):
    db.execute("""
        CREATE TABLE lessons AS
        SELECT fold, geoprof_calibrate(events, anchor) AS model,
               geoprof_calibrate(events, anchor, type) AS typed
        FROM generate_series(0, 2) AS fold JOIN solved ON mod(series, 3) <> fold GROUP BY fold""")
    trials = [by_hand(db, case) for case in cases]
    rossmo = np.array([trial["rossmo"][0] for trial in trials])
    rows = summary(db)
    assert list(rows) == ["rossmo", "center", "rings", "bayes", "calibrated", "journeys", "typed"]
    for method, row in rows.items():
        areas, levels = np.array([trial[method] for trial in trials]).T
        assert (row.series, row.search_area / 1e6, row.ratio) == pytest.approx(
            (24, geometric_mean(areas), geometric_mean(areas / rossmo)), rel=0.01), method
        if np.isnan(levels).all():
            assert row.in_50 is row.in_90 is None
        else:
            assert (row.in_50, row.in_90) == (np.mean(levels < 0.5), np.mean(levels < 0.9)), method
        if method != "rossmo":
            by_group = np.log(areas / rossmo).reshape(-1, 3).mean(axis=0)
            interval = stats.t.interval(0.95, 2, by_group.mean(), stats.sem(by_group))
            assert (row.ratio_low, row.ratio_high) == pytest.approx(np.exp(interval), rel=0.04)


def test_the_seed_deals_the_folds_and_the_order_of_rows_does_not(db, cases):
    source = "SELECT events, anchor FROM solved WHERE series < 9 ORDER BY series"
    first, reseeded = summary(db, source), summary(db, source, ", seed => 1")
    assert "typed" not in first and first == summary(db, source + " DESC")
    assert reseeded["bayes"].ratio == pytest.approx(first["bayes"].ratio)
    assert reseeded["calibrated"].ratio != pytest.approx(first["calibrated"].ratio)


@pytest.mark.parametrize("source", [
    "SELECT events, anchor, 'one offender' AS fold_by FROM solved WHERE series < 4",
    "SELECT events, anchor FROM solved, generate_series(1, 4) WHERE series = 1"])
def test_nothing_is_learnt_from_the_series_being_tested(db, cases, source):
    rows = summary(db, source)
    assert [rows[name].series for name in ("bayes", "calibrated", "journeys")] == [4, 0, 0]
    assert rows["calibrated"].search_area is None and rows["bayes"].ratio_low is None


def test_an_offender_in_several_rows_does_not_give_away_their_own_home(db, cases):
    for gap, options in (0, ""), (90, ", separation => 100"):
        rows = summary(db, f"""SELECT events, ST_Point(mod(series, 2) * {gap}, 0) AS anchor
                               FROM solved WHERE series < 8""", options)
        assert rows["journeys"][1:] == rows["calibrated"][1:]


def test_one_site_takes_the_median_b_of_the_others_and_options_fix_the_map_and_b(db, cases):
    source = "SELECT events[:1 + 8 * sign(series)], anchor FROM solved WHERE series < 4"
    area = "ST_MakeEnvelope(-9000, -9000, 9000, 9000)"
    buffers = [db.value(f"SELECT geoprof_buffer({case.array})") for case in cases[1:4]]

    def rossmo(buffers):
        return 1e6 * geometric_mean([search_area(db.raster(
            f"geoprof_surface({points(case.events[:9 if case.series else 1])}, {b}, "
            f"area => {area}, cells => 40000)"), case.answer) for case, b in zip(cases, buffers)])

    rows = summary(db, source, f", area => {area}")
    assert rows["rossmo"].search_area == pytest.approx(rossmo([np.median(buffers), *buffers]))
    assert [rows[name].series for name in ("rossmo", "rings", "bayes", "journeys")] == [4, 4, 3, 4]
    assert summary(db, source, f", area => {area}, b => 900")["rossmo"].search_area == (
        pytest.approx(rossmo([900] * 4)))
    assert {row.series for row in summary(db, source, ", min_sites => 2").values()} == {3}


def test_rows_as_users_hold_them_give_the_same_table(db, cases):
    db.execute("""
        CREATE TABLE "Solved Cases" AS
        SELECT ARRAY(SELECT ST_SetSRID(ST_Translate(g, 5e5, 45e5), 32618) FROM unnest(events) AS g)
               AS events, ST_SetSRID(ST_Translate(anchor, 5e5, 45e5), 32618) AS anchor, series
        FROM solved WHERE series < 6""")
    clean = 'SELECT events, anchor, series AS fold_by FROM "Solved Cases"'
    expected = summary(db, clean)
    assert expected == summary(db, f"""
        SELECT (events || NULL::geometry)::geoprof_event[] AS "Events", anchor AS "ANCHOR", fold_by
        FROM ({clean} UNION ALL {clean.replace("anchor", "NULL")}
              UNION ALL {clean.replace("anchor", "ST_Point(0, 0, 32618)")}
              UNION ALL {clean.replace("events", "'{}'")}) AS dirty;""")
    on_the_globe = summary(db, f"""
        SELECT ARRAY(SELECT ST_Transform(unnest(events), 4326)::geography) AS events,
               ST_Transform(anchor, 4326)::geography AS anchor, fold_by FROM ({clean}) AS clean""")
    for method, row in expected.items():
        assert on_the_globe[method].search_area == pytest.approx(row.search_area, rel=0.1)


def test_an_anchor_on_its_only_site_or_in_line_with_its_sites_has_a_map(db):
    rows = summary(db, f"""SELECT events, ST_Point(5, 0) AS anchor FROM (VALUES
        ({points([(5, 0)])}), ({points([(0, 0), (90, 0), (200, 0)])})) AS lines(events)""")
    assert rows["rossmo"].series == 2 and rows["rings"].search_area > 0


def test_faults_name_their_column_or_row(db, cases):
    def error(source):
        return db.error("SELECT geoprof_backtest(%s)", source)

    assert "anchor" in error("SELECT events FROM solved").message_primary
    assert "an array of geometry" in error("SELECT anchor AS events, anchor FROM solved"
                                           ).message_primary
    mixed = error("SELECT events, ST_SetSRID(anchor, (series = 2)::int * 3857) AS anchor "
                  "FROM solved ORDER BY series")
    assert "mixed SRIDs" in mixed.message_primary and "row 3 of source" in mixed.context
    assert summary(db, SOURCE + " WHERE false") == {}


def test_anchors_outside_the_area_are_counted_and_a_wrong_area_is_refused(db, cases):
    db.notices.clear()
    summary(db, options=", methods => '{rossmo}', area => ST_MakeEnvelope(0, -9e3, 9e3, 9e3)")
    west = sum(case.answer[0] < 0 for case in cases)
    assert f"{west} of the 24 anchors lie outside area" in db.notices[0]
    assert db.error("SELECT geoprof_backtest(%s, area => ST_MakeEnvelope(1e5, 0, 2e5, 1e5))",
                    SOURCE).message_primary == "area holds none of the anchors"


def test_methods_picks_rows_and_changes_none(db, cases):
    source = "SELECT events, anchor FROM solved WHERE series < 4"
    assert summary(db, source, ", methods => '{Journeys}'") == {
        "journeys": summary(db, source)["journeys"]}
    assert "needs types" in db.error("SELECT geoprof_backtest(%s, methods => '{typed}')",
                                     source).message_primary


@pytest.mark.parametrize("wrong", ["ST_Point(74, 40.7, 4326)", "ST_Point(40.7, -74, 4326)"])
def test_an_anchor_on_another_continent_is_skipped_and_named(db, wrong):
    clean = """
        SELECT array_agg(ST_Point(-74 + sin(s * i) / 90, 40.7 + cos(s + i) / 90, 4326)) AS events,
               ST_Point(-74 + s / 900.0, 40.7, 4326) AS anchor
        FROM generate_series(1, 6) s, generate_series(1, 5) i GROUP BY s"""
    dirty = f"{clean} UNION ALL SELECT {points([(-74, 40.7), (-74.01, 40.71)], 4326)}, {wrong}"
    db.notices.clear()
    assert summary(db, dirty, ", methods => '{center}'") == summary(
        db, clean, ", methods => '{center}'")
    (notice,) = db.notices
    assert "over 1,000 km from it" in notice
    with_it, without = (db.value(f"SELECT geoprof_calibrate(events, anchor) FROM ({source}) solved")
                        for source in (dirty, clean))
    assert with_it == without
