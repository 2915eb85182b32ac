\set VERBOSITY terse

CREATE TEMP TABLE pool AS
SELECT array_agg(geoprof_event(ST_Point(x, y), id, date '2024-01-01' + day,
                               traits => jsonb_build_object('entry', entry))) AS events
FROM (VALUES ('A', 0, 0, 10, 'roof'), ('B', 90, 40, 8, 'Roof'), ('C', 20, 150, 13, NULL),
             ('D', 6000, 100, 200, 'door'), ('E', 3000, 7000, 90, 'door')) AS v(id, x, y, day, entry);

SELECT id, series FROM pool, geoprof_link(events);
SELECT id, rank, round(distance) AS distance, days, similarity
FROM pool, geoprof_candidates(events[1:1], events, top => 2);
SELECT id, rank, similarity FROM pool, geoprof_targets(events[1:3], ARRAY[
    geoprof_place(ST_Point(5000, 0), 'far'),
    geoprof_place(ST_Point(50, 50), 'near', traits => '{"entry": "roof"}')]);

SELECT count(*) FROM geoprof_link(NULL);
SELECT count(*) FROM pool, geoprof_candidates(events, events);
SELECT count(*) FROM pool, geoprof_targets(events[1:1], ARRAY[ST_Point(1, 1)]);

SELECT geoprof_similarity('{}', '{}', 'cosine');
SELECT geoprof_candidates(events, events, top => 0) FROM pool;
SELECT geoprof_candidates(events, ARRAY[ST_Point(1, 1, 4326)]) FROM pool;
SELECT geoprof_candidates(ARRAY[ST_Point(1, 1, 4326)], ARRAY[ST_Point(1, 99, 4326)]);
SELECT geoprof_link(events, '{"kind": "bayes"}') FROM pool;
SELECT geoprof_link(events, '{"kind": "links", "version": 2}') FROM pool;
SELECT geoprof_link(events, threshold => 'NaN') FROM pool;
SELECT geoprof_link(ARRAY[ROW(ST_Point(1, 1), 'A', NULL, NULL, 1, '[1]')::geoprof_event]);
SELECT geoprof_targets(events, ARRAY[ST_Point(1, 1)], '{"kind": "links"}') FROM pool;
