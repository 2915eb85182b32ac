"""No default is wrecked by one bad row, and clean series keep their results."""

import numpy as np
import pytest

from support import points, read_csv, rossmo_exact

UTM = 32618
HOME = np.array([400000.0, 4500000.0])
MODELS = ["geoprof_surface", "geoprof_bayes", "geoprof_mixture", "geoprof_forecast"]


def spiral(count, step, center=HOME):
    """Evenly spread sites, `step * sqrt(count)` in radius."""
    i = np.arange(1, count + 1)
    return center + step * np.sqrt(i)[:, None] * np.c_[np.cos(2.4 * i), np.sin(2.4 * i)]


def half_spacing(places):
    """Rossmo's b, in Manhattan distance."""
    distances = np.abs(places[:, None] - places).sum(axis=2)
    return np.where(distances > 0, distances, np.inf).min(axis=1).mean() / 2


def projected(db, name, srid):
    rows = read_csv(name)
    return np.array(db.rows(f"""SELECT ST_X(p) AS x, ST_Y(p) AS y
        FROM unnest({points(zip(rows["lon"], rows["lat"]), 4326)}) g, ST_Transform(g, {srid}) p"""))


def nudged(places, metres, seed=0):
    bearings = np.random.default_rng(seed).uniform(0, 2 * np.pi, len(places))
    return places + metres * np.c_[np.cos(bearings), np.sin(bearings)]


def search_area(db, model, events, home=HOME, srid=UTM):
    return db.value(f"""SELECT search_area
        FROM geoprof_evaluate({model}({events}), ST_Point({home[0]}, {home[1]}, {srid}))""")


def problems(db, events):
    return [tuple(row) for row in db.rows(
        f"SELECT code, ordinal FROM geoprof_check({events}) WHERE severity <> 'info'")]


def dropped(db, events):
    return db.column(f"""SELECT n FROM unnest(geoprof_clean({events})) WITH ORDINALITY AS u(g, n)
                         WHERE g IS NULL""")


def notices(db, sql):
    db.notices.clear()
    db.execute(sql)
    return list(db.notices)


@pytest.mark.parametrize("name, srid", [("atlanta.csv", 32616), ("boston.csv", 32619)])
def test_clean_murder_series_keep_their_b_and_draw_no_notice(db, real_data, name, srid):
    places = projected(db, name, srid)
    assert db.value(f"SELECT geoprof_buffer({points(places, srid)})") == pytest.approx(
        half_spacing(places))
    assert notices(db, f"SELECT geoprof_surface({points(places, srid)})") == []
    for unit in 1, 1609:
        assert db.value(f"SELECT geoprof_buffer({points(places / unit)})") == pytest.approx(
            half_spacing(places) / unit)


@pytest.mark.parametrize("metres", [0.01, 1, 5, 25])
@pytest.mark.parametrize("model", MODELS)
def test_atlanta_geocoded_twice_is_atlanta_entered_twice(db, real_data, model, metres):
    places = projected(db, "atlanta.csv", 32616)
    home = db.row("""SELECT ST_X(p) AS x, ST_Y(p) AS y
                     FROM ST_Transform(ST_Point(-84.4466, 33.7553, 4326), 32616) p""")
    exact, near = (search_area(db, model, points([*places, *copies], 32616), home, 32616)
                   for copies in (places, nudged(places, metres)))
    assert near == pytest.approx(exact, rel=0.25 if "mixture" in model else 0.1)


@pytest.mark.parametrize("copies, share", [(1, 0.1), (1, 0.4), (2, 1), (12, 1)])
@pytest.mark.parametrize("srid", [0, UTM])
def test_near_duplicates_leave_b_alone(db, srid, copies, share):
    places = spiral(20, 900)
    some = places[:int(share * 20)]
    dirty = np.vstack([places, *(nudged(some, 0.4, seed) for seed in range(copies))])
    shuffled = np.random.default_rng(0).permutation(dirty)
    b = db.value(f"SELECT geoprof_buffer({points(dirty, srid)})")
    assert b == pytest.approx(half_spacing(places), rel=2e-3)
    assert db.value(f"SELECT geoprof_buffer({points(shuffled, srid)})") == b


def test_two_precisions_make_no_more_sources(db):
    places = np.vstack([spiral(12, 250), spiral(12, 250, HOME + (8000, 0))])
    events = points([*places, *places[10:19].round()], UTM)
    assert db.value(f"SELECT count(DISTINCT source) FROM geoprof_sources({events})") == 2


def test_one_address_written_twice_is_one_site(db):
    assert db.value(f"SELECT geoprof_surface({points([HOME, HOME + 0.4], UTM)})") is None


def test_mnnd_and_the_sum_keep_each_event_where_it_was_given(db):
    places = np.vstack([spiral(10, 400), nudged(spiral(10, 400), 5)])
    events = points(places, UTM)
    for distinct in "true", "false":
        assert db.value(f"SELECT mnnd({events}, 'euclidean', {distinct})") == pytest.approx(5)
    raster = db.raster(f"geoprof_surface({events}, b => 300, scale => 'raw')")
    np.testing.assert_allclose(raster.scores, rossmo_exact(places, raster.xs, raster.ys, 300), 1e-5)


def test_a_jackknife_of_near_duplicates_does_not_depend_on_their_order(db):
    places = np.vstack([spiral(8, 500), nudged(spiral(8, 500), 9)])
    forward, backward = (
        db.rows(f"SELECT peak_shift, overlap FROM geoprof_jackknife({points(order, UTM)})")
        for order in (places, places[::-1]))
    assert forward == backward[::-1]


def test_dense_real_data_is_not_merged(db, real_data):
    deaths = np.array([(row["x"], row["y"]) for row in read_csv("snow_deaths.csv")])
    assert db.value(f"SELECT geoprof_buffer({points(deaths)})") == pytest.approx(
        half_spacing(np.unique(deaths, axis=0)))
    twice = np.vstack([deaths, nudged(deaths, 0.3)])
    assert db.value(f"SELECT geoprof_buffer({points(twice)})") == pytest.approx(
        half_spacing(np.unique(deaths, axis=0)), rel=0.05)
    db.load_csv("st_louis", "st_louis.csv")
    city = db.rows("SELECT DISTINCT x::float8, y::float8 FROM st_louis WHERE x::float8 <> 0")
    sites = db.value(f"SELECT sites FROM geoprof_centrography({points(city, 102696)})")
    print(f"St. Louis: {len(city)} distinct points make {sites} sites")
    assert sites > 0.95 * len(city)


@pytest.mark.parametrize("far", [[(30000, 0)], [(-9000, 9000)], [(0, 80000)],
                                 [(30000, 0), (30200, 300)], [(30000, 0), (-5000, -40000)]])
@pytest.mark.parametrize("model", MODELS)
def test_events_in_the_wrong_town_leave_the_search_alone(db, model, far):
    places, home = spiral(10, 250), HOME + (330, 260)
    clean = search_area(db, model, points(places, UTM), home)
    db.notices.clear()
    assert search_area(db, model, points([*places, *(HOME + far)], UTM), home) < 1.5 * clean
    (notice,) = db.notices
    assert all(f"element {11 + i}" in notice for i in range(len(far)))


@pytest.mark.parametrize("model", ["geoprof_bayes", "geoprof_mixture"])
def test_a_wrong_town_leaves_a_wide_real_series_alone(db, real_data, model):
    rows = read_csv("ridgway.csv")
    sites = [(lon, lat) for kind, lon, lat in rows if kind == "last seen"]
    clean, dirty = (search_area(db, model, points(sites + far, 4326), (-122.2913, 47.4052), 4326)
                    for far in ([], [(-121.4913, 47.8052)]))
    assert dirty == pytest.approx(clean, rel=0.2)


def test_a_far_event_still_counts(db):
    usual = spiral(10, 250)
    places = np.vstack([usual, HOME + (30000, 0)])
    events = points(places, UTM)
    raster = db.raster(f"geoprof_surface({events}, scale => 'raw')")
    np.testing.assert_allclose(
        raster.scores, rossmo_exact(places, raster.xs, raster.ys, half_spacing(usual)), 1e-5)
    assert db.value(f"SELECT geoprof_area({events}) = geoprof_area({points(usual, UTM)})")
    assert db.value(f"SELECT mnnd({events})") == pytest.approx(2 * half_spacing(places))
    assert problems(db, events) == [("far_site", 11)]
    assert dropped(db, events) == []


@pytest.mark.parametrize("pattern, shape, most", [
    ("uniform", 3, 0.01), ("bulls_eye", 3, 0.02), ("bulls_eye", 2, 0.1)])
@pytest.mark.parametrize("count", [10, 26])
def test_simulated_series_seldom_have_their_b_changed(db, pattern, shape, count, most):
    share = db.value(f"""
        SELECT avg((abs(2 * geoprof_buffer(e) / mnnd(e) - 1) > 1e-9)::int)
        FROM generate_series(1, 1000) AS seed,
             geoprof_simulate(ST_Point(4e5, 45e5, {UTM}), {count}, 400, seed, {shape},
                              pattern => '{pattern}') AS given, geoprof_clean(given) AS e""")
    print(f"{pattern}, shape {shape}, {count} events: b changed in {share:.1%}")
    assert share < most


@pytest.mark.parametrize("name", ["trips", "phoenix"])
def test_real_journeys_with_and_without_an_event_in_another_town(db, real_data, name):
    db.load_csv(name, f"{name}_events.csv")
    db.load_csv(f"{name}_homes", f"{name}_anchors.csv")
    changed, ratio, *planted = db.row(f"""
        WITH s AS (SELECT series::int, array_agg(ST_Point(e.x::float8, e.y::float8)) AS e,
                          ST_Point(h.x::float8, h.y::float8) AS home
                   FROM {name} AS e JOIN {name}_homes AS h USING (series) GROUP BY series, h.x, h.y
                   HAVING count(DISTINCT (e.x, e.y)) > 4),
        r AS (SELECT abs(b / geoprof_buffer(e) - 1) > 1e-9 AS changed, clean.search_area AS clean,
                     (geoprof_evaluate(geoprof_surface(e, b, area => ST_Expand(
                         ST_Collect(e), 1.25 * b)), home)).search_area AS with_all,
                     ARRAY(SELECT search_area FROM unnest('{{30e3, 60e3}}'::float8[]) AS far,
                           geoprof_evaluate(geoprof_surface(e || ST_Translate(
                               cmd(e), far * cos(series), far * sin(series))), home)) AS spoilt
              FROM s, LATERAL (SELECT mnnd(e, distinct_sites => true) / 2) AS plain(b),
                   geoprof_evaluate(geoprof_surface(e), home) AS clean)
        SELECT avg(changed::int) AS changed, exp(avg(ln(clean / with_all))) AS ratio,
               avg((spoilt[1] < 1.5 * clean)::int) AS at_30,
               avg((spoilt[2] < 1.5 * clean)::int) AS at_60 FROM r""")
    print(f"{name}: b changed in {changed:.0%}, search area times {ratio:.2f}; within 1.5 times "
          f"with an event 30 km off {planted[0]:.0%}, 60 km off {planted[1]:.0%}")
    assert ratio < 1.05 and planted[0] > 0.7 and planted[1] > 0.95


def test_repeats_at_a_far_site_are_outliers(db):
    events = points([*spiral(12, 250), *[HOME + (30000, 0)] * 8], UTM)
    assert db.column(f"SELECT is_outlier FROM geoprof_outliers({events})") == (
        [False] * 12 + [True] * 8)


@pytest.mark.parametrize("call", ["mnnd", "cmd", "geoprof_mean_center", "geoprof_centrography"])
def test_a_statistic_that_counts_a_stray_says_so(db, call):
    (notice,) = notices(db, f"SELECT {call}({points([*spiral(9, 250), HOME[::-1]], UTM)})")
    assert "element 10 of events is a stray" in notice


@pytest.mark.parametrize("second", [3, 10, 12])
@pytest.mark.parametrize("shift", [(160e3, 0), (30e3, 30e3)])
def test_a_second_focus_is_mapped(db, second, shift):
    events = points([*spiral(12, 200), *spiral(second, 200, HOME + shift)], UTM)
    assert dropped(db, events) == []
    assert db.column(f"SELECT count(*) FROM geoprof_sources({events}) GROUP BY source "
                     "ORDER BY 1") == [second, 12]
    assert search_area(db, "geoprof_mixture", events, HOME + shift) < 2e6


def test_a_large_second_focus_is_kept_and_a_lone_stray_beside_it_is_not(db):
    places = [*spiral(9000, 8), *spiral(6000, 8, HOME + (160e3, 0)), HOME - (0, 300e3)]
    assert dropped(db, points(places, UTM)) == [15001]


def test_a_second_focus_may_mirror_the_first_across_greenwich(db):
    assert dropped(db, points([*spiral(12, 0.002, (-1.1, 52)), *spiral(9, 0.002, (1.1, 52))],
                              4326)) == []


@pytest.mark.parametrize("spoil", [lambda p: p[:, ::-1], lambda p: p * (-1, 1),
                                   lambda p: p * (0, 1), lambda p: p + (60, 0)])
def test_rows_that_share_a_mistake_are_no_second_focus(db, spoil):
    places = spiral(15, 0.004, (-71.1, 42.3))
    places[12:] = spoil(places[12:]).copy()
    assert dropped(db, points(places, 4326)) == [13, 14, 15]


@pytest.mark.parametrize("center", [(135, -24), (-98, 38), (20, 50), (-55, -17)])
@pytest.mark.parametrize("factor", [(0, 1), (1, 0), (1, -1), (-1, -1)])
@pytest.mark.parametrize("count", [1, 2, 4])
def test_slips_are_found_in_continental_data(db, center, factor, count):
    good = spiral(30, 1.3, center)
    events = points([*good, *(spiral(count, 1.1, center) * factor)], 4326)
    bad = list(range(31, 31 + count))
    assert problems(db, points(good, 4326)) == []
    assert problems(db, events) == [("stray", ordinal) for ordinal in bad]
    assert dropped(db, events) == bad


@pytest.mark.parametrize("center", [(0, 47), (20, 0), (3, -2), (179, -17)])
def test_a_range_across_an_axis_has_no_slips(db, center):
    random = np.random.default_rng(0)
    for _ in range(50):
        places = random.normal(center, 5, (30, 2))
        places[:, 0] = (places[:, 0] + 180) % 360 - 180
        assert dropped(db, points(places, 4326)) == []


def test_a_default_address_draws_a_warning(db):
    places = spiral(14, 300)
    assert problems(db, points([*places, *[places[2]] * 5], UTM)) == [("busy_site", 3)]
    assert problems(db, points([*places, *[places[2]] * 2], UTM)) == []
    assert problems(db, points([*places[:5]] * 4, UTM)) == []


COUNTRY = points([(20, 30), (22, 38), (23, 40), (24, 41), (21, 42), (25, 45.5)], 4326)


@pytest.mark.parametrize("call", [
    "mnnd({})", "cmd({})", "geoprof_buffer({})", "geoprof_area({})", "geoprof_surface({})",
    "red_zone({})", "(SELECT sum(score) FROM geoprof_grid({}, cells => 100))",
    "(SELECT sum(overlap) FROM geoprof_jackknife({}))",
    "(SELECT sum(observed) FROM geoprof_significance({}, runs => 9))"])
def test_country_wide_events_are_euclidean_unless_a_metric_is_asked_for(db, call):
    def asking(metric):
        return f"SELECT {call.format(f'{COUNTRY}, metric => {metric!r}')}::text"

    db.notices.clear()
    assert db.value(f"SELECT {call.format(COUNTRY)}::text") == db.value(asking("euclidean"))
    assert sum("euclidean" in notice for notice in db.notices) == 1
    assert "too much latitude" in db.error(asking("manhattan")).message_primary


@pytest.mark.parametrize("name", ["mnnd", "cmd", "geoprof_surface", "red_zone"])
def test_so_are_the_aggregates(db, name):
    assert db.value(f"""SELECT {name}(geom)::text = {name}({COUNTRY}, metric => 'euclidean')::text
                        FROM unnest({COUNTRY}) AS geom""")


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("sign", [1, -1])
def test_events_round_a_pole_get_a_map_of_their_middle(db, model, sign):
    ring = points([(30 * i - 180, sign * (89.98 + 2e-4 * i)) for i in range(12)], 4326)
    for longitude in -170, 0, 165:
        assert db.value(f"""SELECT inside FROM geoprof_evaluate(
            {model}({ring}), ST_Point({longitude}, {sign * 89.9999}, 4326))""")


@pytest.mark.parametrize("call", MODELS + [
    "geoprof_grid", "red_zone", "geoprof_jackknife", "geoprof_stability", "geoprof_sensitivity",
    "geoprof_significance", "geoprof_centrography", "geoprof_report"])
def test_an_area_that_misses_the_events(db, call):
    places = spiral(12, 300)
    east = places[:, 0].max()

    def beside(gap):
        return f"""SELECT * FROM {call}({points(places, UTM)}, area => ST_MakeEnvelope(
            {east + gap}, 4490000, {east + gap + 3000}, 4510000, {UTM}))"""

    message = db.error(beside(130e3)).message_primary
    assert float(message.split()[2]) == pytest.approx(130, abs=0.5) and " km from" in message
    (warning,) = (notice for notice in notices(db, beside(800)) if "none of the events" in notice)
    assert warning.startswith("WARNING")
    assert not any("none of the events" in notice for notice in notices(db, beside(-100)))


@pytest.mark.parametrize("srid", [3857, UTM, 2249])
@pytest.mark.parametrize("step", [0.003, 1.5])
def test_degrees_labelled_as_lengths_are_refused(db, srid, step):
    events = points(spiral(12, step, (-71.1, 42.3)), srid)
    assert "look like degrees" in db.error(f"SELECT red_zone({events})").message_primary


@pytest.mark.parametrize("srid, step, center", [
    (0, 0.1, (30, 30)), (3857, 3, (0, 0)), (3857, 8, (40, 40)), (UTM, 0.1, HOME)])
def test_a_small_plane_is_not(db, srid, step, center):
    places = spiral(12, step, center)
    assert db.value(f"SELECT geoprof_buffer({points(places, srid)})") == pytest.approx(
        half_spacing(places), rel=0.01)
