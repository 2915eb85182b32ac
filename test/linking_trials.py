"""Trials of linking on solved and simulated series, for its tests and its benchmark. Each works on
a table (id, series, event), and calibrates only on series that it is not testing."""

import json
from collections import Counter

import numpy as np

FOLDS = 4


def load_israel(db, table):
    db.load_csv(f"{table}_text", "israel_burglaries.csv")
    db.execute(f"""
        CREATE TABLE {table} AS
        SELECT id::int, series::int,
               geoprof_event(ST_Point(x::float8, y::float8), id, occurred::date) AS event
        FROM {table}_text""")


def simulate(db, table, traits=None, hours=None, missing=0, seed=0, series=60, lone=600):
    """A year in a town of 10 km: series of 3 to 8 crimes among lone ones. `traits` and `hours` are
    None, 'signal' or 'noise'. `missing` is the share of traits and of hours that are not known."""
    places, habits, blanks = (np.random.default_rng([seed, stream]) for stream in range(3))
    shares = 1 / np.arange(1, 9) / sum(1 / np.arange(1, 9))
    rows = []
    for number, size in enumerate([*places.integers(3, 9, series), *[1] * lone]):
        anchor, start = places.uniform(0, 10000, 2), places.uniform(0, 330)
        favourites, usual_hour = habits.choice(8, 5, p=shares), habits.uniform(0, 24)
        for day in start + np.cumsum(places.exponential(8, size)):
            values = np.where((habits.random(5) < 0.75) & (traits == "signal"), favourites,
                              habits.choice(8, 5, p=shares))
            hour = [habits.uniform(0, 24), habits.normal(usual_hour, 1.5) % 24][hours == "signal"]
            known = blanks.random(6) >= missing
            rows.append({
                "id": len(rows) + 1, "series": number, "at": list(places.normal(anchor, 600)),
                "days": int(day) + (hour / 24 if hours and known[5] else 0),
                "traits": {f"key {key}": f"value {value}" for key, value in enumerate(values)
                           if traits and known[key]}})
    db.execute(f"""
        DROP TABLE IF EXISTS {table};
        CREATE TABLE {table} AS
        SELECT id, series, geoprof_event(ST_Point(at[1], at[2]), id,
                   timestamp '2024-01-01' + days * interval '1 day', traits => traits) AS event
        FROM json_to_recordset(%s) AS r(id int, series int, at float8[], days float8, traits jsonb)
    """, json.dumps(rows))


def fold_models(db, table):
    return [db.value(f"""SELECT geoprof_calibrate_links(event, series)::text FROM {table}
                         WHERE mod(series, {FOLDS}) <> {fold}""") for fold in range(FOLDS)]


def left_out_ranks(db, table, models=(None,), every=1):
    """Each linked crime's rank among all unrelated ones, as a candidate for the rest of its
    series. Ties count against it."""
    ranks = []
    for fold, model in enumerate(models):
        ranks += db.column(f"""
        SELECT coalesce((
            SELECT max(place) FILTER (WHERE id = crime.id::text)
            FROM (SELECT id, count(*) OVER (ORDER BY rank) AS place FROM geoprof_candidates(
                ARRAY(SELECT event FROM {table} WHERE series = crime.series AND id <> crime.id),
                ARRAY(SELECT event FROM {table}), %s, 100)) AS q), 101)
        FROM {table} AS crime
        WHERE mod(series, {len(models)}) = {fold} AND mod(id, {every}) = 0
          AND series IN (SELECT series FROM {table} GROUP BY 1 HAVING count(*) > 1)""", model)
    return np.array(ranks)


def pair_scores(db, table, models=(None,), threshold=None):
    """Precision, recall and F1 over pairs. The whole table is linked with each fold's model, and
    each crime's pairs are counted under its own fold's."""
    right = proposed = true = 0
    for fold, model in enumerate(models):
        rows = db.rows(f"""
            SELECT t.series AS truth, l.series AS found
            FROM geoprof_link(ARRAY(SELECT event FROM {table}), %s, %s) AS l
            JOIN {table} AS t ON t.id::text = l.id""", model, threshold)
        both, truths, founds = Counter(rows), *map(Counter, zip(*rows))
        for row in rows:
            if row.truth % len(models) == fold:
                true += truths[row.truth] - 1
                proposed += founds[row.found] - 1 if row.found else 0
                right += both[row] - 1 if row.found else 0
    return right / max(proposed, 1), right / true, 2 * right / (proposed + true)


def observed_factors(db, table, models, factors, every=1):
    """For each Bayes factor, how many times as common evidence within 0.5 of its logarithm is
    among linked pairs as among unlinked ones."""
    counts = np.zeros((2, len(factors) + 1))
    for fold, model in enumerate(models):
        for linked, evidence in db.rows(f"""
                SELECT other.series = crime.series AS linked, array_agg(c.evidence) AS evidence
                FROM {table} AS crime,
                     geoprof_candidates(ARRAY[crime.event], ARRAY(SELECT event FROM {table}), %s,
                                        1000000) AS c
                JOIN {table} AS other ON other.id::text = c.id
                WHERE mod(crime.series, {len(models)}) = {fold} AND mod(crime.id, {every}) = 0
                GROUP BY 1""", model):
            near = np.abs(np.array(evidence)[:, None] - np.log(factors)) < 0.5
            counts[int(linked)] += [*near.sum(axis=0), len(evidence)]
    shares = counts[:, :-1] / counts[:, -1:]
    return shares[1] / shares[0]


def load_phoenix(db):
    """Tables `visits`, where `first` marks a person's first visit to a place, and `venues`."""
    db.load_csv("phoenix_text", "phoenix_events.csv")
    db.execute("""
        CREATE TABLE visits AS
        SELECT series::int, occurred::timestamp, ST_Point(x::float8, y::float8) AS geom,
               jsonb_build_object('category', category) AS traits,
               dense_rank() OVER (ORDER BY x, y, category)::int AS venue,
               row_number() OVER (PARTITION BY series ORDER BY occurred, x, y) AS number,
               row_number() OVER (PARTITION BY series, x, y, category ORDER BY occurred) = 1
                   AS first
        FROM phoenix_text;
        CREATE INDEX ON visits (series);
        CREATE TABLE venues AS SELECT DISTINCT venue, geom, traits FROM visits""")


def next_place_ratios(db, every=1):
    """The geometric mean rank of each new place, from five or more earlier visits, with categories
    over that without: among all places, and among those not yet visited."""
    ranks = [db.rows(f"""
        SELECT r.* FROM visits AS next, LATERAL (
            WITH earlier AS (SELECT * FROM visits
                             WHERE series = next.series AND number < next.number),
                 ranked AS (SELECT id::int, rank FROM geoprof_targets(
                     ARRAY(SELECT geoprof_event(geom, occurred => occurred, traits => {traits})
                           FROM earlier),
                     ARRAY(SELECT geoprof_place(geom, venue, traits => traits) FROM venues)))
            SELECT count(*) AS of_all,
                   count(*) FILTER (WHERE id NOT IN (SELECT venue FROM earlier)) AS of_new
            FROM ranked WHERE rank <= (SELECT rank FROM ranked WHERE id = next.venue)) AS r
        WHERE first AND number > 5 AND mod(series + number, {every}) = 0 AND r.of_all > 0
        ORDER BY series, number""") for traits in ("traits", "NULL")]
    return np.exp(np.mean(np.log(ranks[0]) - np.log(ranks[1]), axis=0))
