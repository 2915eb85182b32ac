"""The hours of the week, the next date and Knox's table, against counts made the slow way."""

import itertools
from datetime import datetime, timedelta

import numpy as np
import pytest

from support import read_csv

MONDAY = datetime(2024, 1, 1)


def events_of(db, times, places=None, weights=None):
    """SQL for events with these (occurred, until) and places."""
    places = np.zeros((len(times), 2)) if places is None else places
    return db.connection.cursor().mogrify(
        """ARRAY(SELECT geoprof_event(ST_Point(x, y), i, occurred, until, coalesce(weight, 1))
                 FROM unnest(%s::float8[], %s::float8[], %s::timestamp[], %s::timestamp[],
                             %s::float8[])
                      WITH ORDINALITY AS e(x, y, occurred, until, weight, i))""",
        (*np.transpose(places).tolist(), *map(list, zip(*times)), weights)).decode()


def is_whole_days(start, end):
    return all(time.time() == MONDAY.time() for time in (start, end or start))


def close_of(start, end):
    return (end or start) + timedelta(days=is_whole_days(start, end))


def mixed_times(random, count, days=40):
    """Instants, windows, dates and ranges of dates."""
    def one(kind):
        unit = 1440 if kind > 1 else 30
        start = MONDAY + timedelta(minutes=unit * int(random.integers(days * 1440 // unit)))
        if kind % 2:
            return start, start + timedelta(minutes=unit * int(random.integers(9)))
        return start, None
    return [one(kind) for kind in random.integers(4, size=count)]


def test_shares_equal_a_count_minute_by_minute(db):
    at = MONDAY.replace
    times = [(at(hour=22, minute=10), at(day=2, hour=6, minute=45)),
             (at(day=7, hour=23, minute=30), at(day=8, hour=1)),
             (at(day=3, hour=9, minute=7), at(day=20, hour=4, minute=1)),
             (at(day=4, hour=14), None), (at(day=4, hour=5, minute=1), at(day=4, hour=5, minute=9)),
             (at(day=5), None), (at(day=6), at(day=8)), (at(year=1987, hour=23, minute=59), None),
             *mixed_times(np.random.default_rng(1), 40)]
    weights = [1.0 + i % 3 for i in range(len(times))]
    expected = np.zeros((7, 24))
    for (start, end), weight in zip(times, weights):
        minutes = max((close_of(start, end) - start) // timedelta(minutes=1), 1)
        for minute in range(minutes):
            time = start + timedelta(minutes=minute)
            expected[time.weekday(), time.hour] += weight / minutes
    rows = db.rows(f"SELECT * FROM geoprof_when({events_of(db, times, weights=weights)})")
    assert [row[:2] for row in rows] == list(itertools.product(range(1, 8), range(24)))
    assert [row.share for row in rows] == pytest.approx(expected.ravel() / sum(weights), abs=1e-10)
    backward = events_of(db, times[::-1], weights=weights[::-1])
    assert db.rows(f"SELECT * FROM geoprof_when({backward})") == rows


def test_dates_without_hours_fill_their_day_and_no_other(db):
    rows = db.rows(f"SELECT * FROM geoprof_when({events_of(db, [(MONDAY, None)] * 3)})")
    assert [row.share for row in rows] == pytest.approx([1 / 24] * 24 + [0] * 144, abs=0)


@pytest.mark.parametrize("call", ["geoprof_when({})", "geoprof_next_date({})",
                                  "geoprof_near_repeat({}, '{{10}}', '{{3}}')"])
def test_undated_events_are_named_and_reversed_times_refused(db, call):
    times = mixed_times(np.random.default_rng(2), 6)
    rows = db.rows("SELECT * FROM " + call.format(events_of(db, times)))
    assert db.rows("SELECT * FROM " + call.format(events_of(db, times + [(None, None)]))) == rows
    assert "(id 7)" in db.notices[-1]
    assert db.rows("SELECT * FROM " + call.format("ARRAY[ST_Point(1, 1)]")) == []
    backward = events_of(db, times + [(MONDAY, MONDAY - timedelta(1))])
    error = db.error("SELECT * FROM " + call.format(backward))
    assert error.sqlstate == "22000" and "(id 7)" in error.message_primary


def coverage(db, series, quiet_days=0):
    """How often the windows from each series' events so far held its next one."""
    db.execute("DROP TABLE IF EXISTS dated; CREATE TEMP TABLE dated (series int, at timestamp)")
    db.execute("INSERT INTO dated SELECT * FROM unnest(%s, %s)",
               [i for i, days in enumerate(series) for _ in days],
               [MONDAY + timedelta(float(day)) for days in series for day in days])
    return db.column("""
        SELECT avg((next BETWEEN earliest AND latest)::int)::float8
        FROM (SELECT array_agg(geoprof_event(ST_Point(0, 0), occurred => at)) OVER w AS events,
                     lead(at) OVER w AS next, at + %s * interval '1 day' AS after
              FROM dated WINDOW w AS (PARTITION BY series ORDER BY at ROWS UNBOUNDED PRECEDING)) s,
             geoprof_next_date(events, after => after)
        WHERE cardinality(events) >= 3 AND next >= after GROUP BY level ORDER BY level""",
                     quiet_days)


@pytest.mark.parametrize("rounding", [np.floor, np.positive], ids=["dates", "hours"])
@pytest.mark.parametrize("gaps, quiet_days", [
    (lambda random: random.exponential(9, 9), 0), (lambda random: random.exponential(9, 12), 4),
    (lambda random: random.lognormal(1.5, 1.3, 9), 0)], ids=["random", "after", "bursts"])
def test_windows_hold_the_next_event_as_often_as_they_say(db, rounding, gaps, quiet_days):
    random = np.random.default_rng(3)
    series = [rounding(np.cumsum(gaps(random))) for _ in range(60)]
    assert coverage(db, series, quiet_days) == pytest.approx([0.5, 0.9], abs=0.09)


def test_windows_hold_the_next_real_burglary(db, real_data):
    crimes = read_csv("israel_burglaries.csv")
    days = crimes["occurred"].astype("datetime64[D]").astype(int) - 18000
    series = [np.sort(days[crimes["series"] == key]) for key in np.unique(crimes["series"])]
    assert coverage(db, series) == pytest.approx([0.5, 0.9], abs=0.1)


def test_a_routine_gets_a_narrow_window_and_no_window_is_in_the_past(db):
    events = events_of(db, [(MONDAY + timedelta(14 * i + i % 3 / 4, hours=9), None)
                            for i in range(12)])
    due = MONDAY + timedelta(14 * 12, hours=9)
    half, most = db.rows(f"SELECT * FROM geoprof_next_date({events})")
    assert most.earliest < half.earliest < due + timedelta(0.5) < half.latest < most.latest
    assert most.latest - most.earliest < timedelta(4)
    late = due + timedelta(30)
    rows = db.rows(f"SELECT * FROM geoprof_next_date({events}, after => %s)", late)
    assert all(late <= row.earliest < row.latest for row in rows) and len(rows) == 2


@pytest.mark.parametrize("gap", [1, 7, 11, 14])
def test_a_strict_routine_is_due_on_its_day(db, gap):
    events = events_of(db, [(MONDAY + timedelta(gap * i), None) for i in range(16)])
    due = MONDAY + timedelta(gap * 16)
    half, most = db.rows(f"SELECT * FROM geoprof_next_date({events})")
    assert (half.earliest, half.latest) == (due, due + timedelta(1, -1))
    assert most.earliest <= due <= most.latest


def test_a_default_date_does_not_widen_the_windows(db):
    times = [(MONDAY + timedelta(day), None) for day in (0, 3, 11, 12, 20, 31)]
    clean, dirty = (db.rows(f"SELECT * FROM geoprof_next_date({events_of(db, given)})")
                    for given in (times, times + [(datetime(1900, 1, 1), None)]))
    assert dirty == clean and "(id 7)" in db.notices[-1]


def test_a_row_given_twice_is_no_second_event_or_else_is_named(db):
    events = events_of(db, [(MONDAY + timedelta(day), None) for day in (0, 3, 11, 12, 20, 31)])
    once, twice = (db.rows(f"SELECT * FROM geoprof_next_date({given})")
                   for given in (events, f"{events} || {events}"))
    assert twice == once
    db.rows(f"SELECT * FROM geoprof_near_repeat({events} || {events}, '{{5}}', '{{9}}')")
    assert "element 7 (id 1) of events has the id, place and time" in db.notices[-1]


def gaps_between(times):
    start, close, whole = (np.array(values) for values in zip(*(
        ((a - MONDAY).total_seconds(), (close_of(a, b) - MONDAY).total_seconds(),
         is_whole_days(a, b)) for a, b in times)))
    ahead = start[:, None] - close[None] + 86400 * np.outer(whole, whole)
    return np.maximum(np.maximum(ahead, ahead.T), 0) / 86400


@pytest.mark.parametrize("kinds", ["mixed", "dates", "instants"])
def test_knox_counts_equal_those_over_all_pairs(db, kinds):
    """With pairs exactly on the bands' edges, and with two crowded addresses."""
    random = np.random.default_rng(4)
    places = 50.0 * random.integers(20, size=(1100, 2))
    places[:300], places[300:600] = (500, 500), (500, 600)
    times = {"mixed": mixed_times(random, 1100),
             "dates": [(MONDAY + timedelta(int(day)), None)
                       for day in random.integers(40, size=1100)],
             "instants": [(MONDAY + timedelta(int(step) / 4, minutes=7), None)
                          for step in random.integers(160, size=1100)]}[kinds]
    metres, days, upper = [0, 100, 250], [0, 1.5, 7], np.triu_indices(1100, 1)
    across = np.searchsorted(metres, np.hypot(*(places[:, None] - places[None]).T)[upper])
    apart = np.searchsorted(days, gaps_between(times)[upper])
    rows = db.rows(f"SELECT * FROM geoprof_near_repeat({events_of(db, times, places)}, %s, %s, 9)",
                   metres, days)
    cells = list(itertools.product(range(3), range(3)))
    assert [(row.distance_to, row.days_to, row.observed) for row in rows] == [
        (metres[i], days[j], np.sum((across == i) & (apart == j))) for i, j in cells]
    assert [row.expected for row in rows] == pytest.approx(
        [np.sum(across == i) * np.mean(apart == j) for i, j in cells])
    backward = events_of(db, times[::-1], places[::-1])
    assert rows == db.rows(f"SELECT * FROM geoprof_near_repeat({backward}, %s, %s, 9)",
                           metres, days)


def test_a_weight_counts_as_repeats(db):
    times = mixed_times(np.random.default_rng(5), 8)
    places = np.arange(16.0).reshape(8, 2)
    weighted, repeated = (db.rows(f"SELECT * FROM geoprof_near_repeat({events}, '{{5}}', '{{9}}')")
                          for events in (events_of(db, times, places, [3.0] + [1.0] * 7),
                                         events_of(db, times + times[:1] * 2,
                                                   places[[*range(8), 0, 0]])))
    assert weighted == repeated


def test_knox_rejects_shuffled_times_once_in_twenty_and_finds_near_repeats(db):
    query = """
        SELECT p_value FROM generate_series(1, %s) AS seed, geoprof_near_repeat(ARRAY(
            SELECT geoprof_event(ST_Point(x + 30 * random(), y), occurred => timestamp '2024-01-01'
                                 + interval '1 day' * (day + %s * random() + 0 * seed))
            FROM (SELECT 3000 * random(), 3000 * random(), %s * random()
                  FROM generate_series(1, 100)) AS s(x, y, day), generate_series(1, 3)),
            '{300}', '{14}', 199, seed)"""
    db.execute("SELECT setseed(0.25)")
    rejected = np.array(db.column(query, 1000, 200, 0)) <= 0.05
    assert rejected.mean() == pytest.approx(0.047, abs=0.02)
    assert db.column(query, 3, 5, 200) == [1 / 200] * 3
