-- Turns the demo's database into a small one with refresh tables, fitted models and a user's view.

CREATE TABLE models AS
SELECT (SELECT geoprof_calibrate(geoms, home)
        FROM anchors a,
             LATERAL (SELECT array_agg(geom) FROM incidents WHERE series = a.series) AS i(geoms)
        ) AS bayes,
       (SELECT geoprof_fit_decay(array_agg(ST_Distance(geom, home)), 'lognormal')
        FROM incidents JOIN anchors USING (series)) AS decay;

DROP TABLE anchors, suspects, jurisdiction, harbour, streets;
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
       (ST_SummaryStats(geoprof_forecast(events, bayes, area, 200))).mean AS forecast
FROM models, ST_MakeEnvelope(402000, 4503000, 409000, 4510000, 32618) AS area,
     (SELECT array_agg(geom) AS events FROM incidents WHERE series = 7) AS series;

CREATE TABLE answers_at_release AS SELECT * FROM answers;
