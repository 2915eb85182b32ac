-- Turns the demo's database into a small one with refresh tables, fitted models and a user's view.

CREATE TEMP VIEW solved AS
SELECT array_agg(geoprof_event(geom, id, occurred)) AS events, home,
       CASE WHEN series % 2 = 0 THEN 'even' ELSE 'odd' END AS type
FROM incidents JOIN anchors USING (series) GROUP BY series, home;

CREATE TABLE models AS
SELECT (SELECT geoprof_calibrate(events, home) FROM solved) AS bayes,
       (SELECT geoprof_calibrate(events, home, type) FROM solved) AS typed,
       (SELECT geoprof_calibrate_links(geoprof_event(geom, id, occurred, until, traits => traits),
                                       offender)
        FROM burglaries JOIN burglars ON burglary = id) AS links,
       (SELECT geoprof_fit_decay(array_agg(ST_Distance(geom, home)), 'lognormal')
        FROM incidents JOIN anchors USING (series)) AS decay;

DROP VIEW solved;
DROP TABLE anchors, suspects, jurisdiction, harbour, streets, districts, burglars, premises;
DELETE FROM burglaries WHERE id NOT BETWEEN 520 AND 560;
DELETE FROM incidents WHERE series NOT IN (4, 6, 7);

CREATE VIEW job AS
SELECT * FROM geoprof_refresh('profiles', 'SELECT series, geom FROM incidents',
                              'geoprof_surface($1, b => 500, cells => 150)', '{0.1, 0.25}');
SELECT * FROM job;

-- What this release makes of its models.
CREATE VIEW answers AS
SELECT geoprof_decay_at(decay, 1000) AS decay_at,
       (ST_SummaryStats(geoprof_surface(events, decay => decay, area => area, cell_size => 200))).mean
           AS decay_surface,
       (ST_SummaryStats(geoprof_bayes(events, bayes, area => area, cell_size => 200))).mean AS bayes,
       (ST_SummaryStats(geoprof_forecast(events, bayes, area, 200))).mean AS forecast,
       (SELECT probability FROM geoprof_classify(events, typed) WHERE type = 'odd') AS odd,
       (SELECT exp(max(evidence)) FROM geoprof_candidates(pool[10:10], pool, links)) AS link_odds
FROM models, ST_MakeEnvelope(402000, 4503000, 409000, 4510000, 32618) AS area,
     (SELECT array_agg(geom) AS events FROM incidents WHERE series = 7) AS series,
     (SELECT array_agg(geoprof_event(geom, id, occurred, until, traits => traits) ORDER BY id) AS pool
      FROM burglaries) AS reported;

CREATE TABLE answers_at_release AS SELECT * FROM answers;
