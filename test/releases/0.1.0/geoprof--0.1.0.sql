\echo Use "CREATE EXTENSION geoprof CASCADE" to load this file. \quit

-- This script runs as a superuser, and looks in geoprof's schema before PostGIS's. A type planted
-- there under a PostGIS name would end up in the signatures of C functions.
DO $$
BEGIN
    IF EXISTS (
        SELECT FROM pg_catalog.pg_type t
        WHERE t.oid OPERATOR(pg_catalog.=) ANY (
                  ARRAY['geometry', 'geography', 'raster']::pg_catalog.regtype[]::pg_catalog.oid[])
          AND NOT EXISTS (
              SELECT FROM pg_catalog.pg_extension e
              WHERE e.extname OPERATOR(pg_catalog.=) 'postgis'
                AND e.extnamespace OPERATOR(pg_catalog.=) t.typnamespace))
    THEN
        RAISE 'geoprof''s schema has its own type named geometry, geography or raster'
            USING ERRCODE = 'duplicate_object',
                  HINT = 'Rename that type or table, or install geoprof in another schema.';
    END IF;
END
$$;

-- Every aggregate over events collects them in the same state, and differs only in its last step.

CREATE FUNCTION geoprof_collect(internal, "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", "any") RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
RETURNS internal AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 20;

CREATE FUNCTION geoprof_collect_combine(internal, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE;

CREATE FUNCTION geoprof_collect_serialize(internal) RETURNS bytea
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

CREATE FUNCTION geoprof_collect_deserialize(bytea, internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_collect(internal, "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", "any") IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect(internal, "any", float8, float8, float8, float8)
IS 'internal: collects events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_weighted(internal, "any", float8, float8, float8, float8, text)
IS 'internal: collects weighted events';
COMMENT ON FUNCTION geoprof_collect_combine IS 'internal: joins two collections of events';
COMMENT ON FUNCTION geoprof_collect_serialize IS 'internal: sends collected events to the leader';
COMMENT ON FUNCTION geoprof_collect_deserialize IS 'internal: receives collected events';

-- Defines one aggregate, as in ('cmd(geom geometry, metric text)', 'geoprof_cmd_final', 'what it
-- does'). One with an argument named weight is weighted. The script's last part drops this again.
CREATE PROCEDURE geoprof_define_aggregate(signature text, final_function text, description text)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE pg_catalog.format(
        'CREATE AGGREGATE %s (
            sfunc = %s, stype = internal, sspace = 2048, finalfunc = %s, parallel = safe,
            combinefunc = geoprof_collect_combine, serialfunc = geoprof_collect_serialize,
            deserialfunc = geoprof_collect_deserialize)',
        signature,
        CASE WHEN signature OPERATOR(pg_catalog.~) 'weight' THEN 'geoprof_collect_weighted'
             ELSE 'geoprof_collect' END,
        final_function);
    EXECUTE pg_catalog.format('COMMENT ON AGGREGATE %s IS %L', signature, description);
END
$$;

-- The profile, and the buffer and area that it takes by default.

CREATE FUNCTION geoprof_surface(
    events geometry[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan', combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface(
    geometry[], float8, float8, float8, float8[], text, text, geometry, float8, int, text, jsonb)
IS 'the geographic profile of a series: the higher a cell scores, the sooner to search it';

CREATE FUNCTION geoprof_surface(
    events geography[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan', combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface(
    geography[], float8, float8, float8, float8[], text, text, geometry, float8, int, text, jsonb)
IS 'the geographic profile of a series: the higher a cell scores, the sooner to search it';

CREATE FUNCTION geoprof_surface_final(internal) RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_surface_final IS 'internal: ends the geoprof_surface aggregates';

DO $$
DECLARE
    place text;
    settings text;
BEGIN
    FOREACH place IN ARRAY ARRAY['geometry', 'geography'] LOOP
        FOREACH settings IN ARRAY ARRAY[
            '', ', b float8', ', b float8, f float8, g float8',
            ', b float8, f float8, g float8, weight float8',
            ', b float8, f float8, g float8, weight float8, metric text']
        LOOP
            CALL geoprof_define_aggregate(
                pg_catalog.format('geoprof_surface(geom %s%s)', place, settings),
                'geoprof_surface_final', 'the geographic profile of a group of events');
        END LOOP;
    END LOOP;
END
$$;

CREATE FUNCTION geoprof_buffer(events geometry[], metric text DEFAULT 'manhattan')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_buffer
IS 'the default b, in metres: half the mean distance from each site to the nearest other';

CREATE FUNCTION geoprof_area(
    events geometry[], b float8 DEFAULT NULL, metric text DEFAULT 'manhattan')
RETURNS geometry AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_area IS 'the rectangle that a profile covers by default';

-- The mean nearest-neighbour distance and the centre of minimum distance.

CREATE FUNCTION mnnd(
    events geometry[], metric text DEFAULT 'manhattan', distinct_sites boolean DEFAULT false)
RETURNS float8 AS 'MODULE_PATHNAME', 'geoprof_mnnd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION mnnd(geometry[], text, boolean)
IS 'the mean distance from each event to its nearest other event, in metres';

CREATE FUNCTION mnnd(
    events geography[], metric text DEFAULT 'manhattan', distinct_sites boolean DEFAULT false)
RETURNS float8 AS 'MODULE_PATHNAME', 'geoprof_mnnd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION mnnd(geography[], text, boolean)
IS 'the mean distance from each event to its nearest other event, in metres';

CREATE FUNCTION geoprof_mnnd_final(internal) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mnnd_final IS 'internal: ends the mnnd aggregates';

CREATE FUNCTION cmd(
    events geometry[], metric text DEFAULT 'manhattan', weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_cmd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION cmd(geometry[], text, float8[])
IS 'the centre of minimum distance: the point of least total distance to the events';

CREATE FUNCTION cmd(
    events geography[], metric text DEFAULT 'manhattan', weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_cmd' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION cmd(geography[], text, float8[])
IS 'the centre of minimum distance: the point of least total distance to the events';

CREATE FUNCTION geoprof_cmd_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_cmd_final IS 'internal: ends the cmd aggregates';

DO $$
DECLARE
    arguments text;
BEGIN
    FOREACH arguments IN ARRAY ARRAY['geom geometry', 'geom geometry, metric text',
                                     'geom geography', 'geom geography, metric text']
    LOOP
        CALL geoprof_define_aggregate(pg_catalog.format('mnnd(%s)', arguments), 'geoprof_mnnd_final',
            'the mean nearest-neighbour distance of a group of events, in metres');
        CALL geoprof_define_aggregate(pg_catalog.format('cmd(%s)', arguments), 'geoprof_cmd_final',
            'the centre of minimum distance of a group of events');
    END LOOP;
END
$$;

CREATE FUNCTION geoprof_clean(events geometry[]) RETURNS geometry[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_clean
IS 'the events, with failed geocodes, strays and impossible coordinates set to NULL';

-- A surface's cells as rows.

CREATE FUNCTION geoprof_reader_rows(internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_reader_rows IS 'internal: tells the planner how many rows to expect';

CREATE TYPE geoprof_cell AS (
    id int, grid_col int, grid_row int, score float8, hit_score float8, geom geometry(Polygon));

COMMENT ON TYPE geoprof_cell IS 'a row of geoprof_grid';

CREATE FUNCTION geoprof_grid(surface raster, top float8 DEFAULT 1)
RETURNS SETOF geoprof_cell AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_grid(raster, float8)
IS 'the cells of a surface as polygons, with their scores and hit scores';

CREATE FUNCTION geoprof_grid(
    events geometry[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS SETOF geoprof_cell AS 'MODULE_PATHNAME', 'geoprof_grid_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_grid(
    geometry[], float8, float8, float8, float8[], text, geometry, float8, int)
IS 'the cells of a series'' profile as polygons, with their scores and hit scores';

CREATE FUNCTION geoprof_grid(
    events geography[], b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS SETOF geoprof_cell AS 'MODULE_PATHNAME', 'geoprof_grid_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_grid(
    geography[], float8, float8, float8, float8[], text, geometry, float8, int)
IS 'the cells of a series'' profile as polygons, with their scores and hit scores';
-- Zones: the best cells of a surface, as polygons.

CREATE TYPE geoprof_zone AS (
    id int, name text, level float8, cells int, area float8, area_share float8, score_share float8,
    barycenter geometry(Point), geom geometry(MultiPolygon));

COMMENT ON TYPE geoprof_zone IS 'a row of geoprof_zones';

CREATE FUNCTION geoprof_zones(
    surface raster, levels float8[] DEFAULT NULL, rule text DEFAULT 'area',
    nested boolean DEFAULT false)
RETURNS SETOF geoprof_zone AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_zones IS 'the areas of a surface to search first, best first';

CREATE FUNCTION red_zone(surface raster, level float8 DEFAULT NULL, rule text DEFAULT 'minmax')
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_red_zone'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION red_zone(raster, float8, text)
IS 'one zone of a surface: by default the top 5% of its range of scores, which is no probability';

CREATE FUNCTION red_zone(
    events geometry[], level float8 DEFAULT NULL, rule text DEFAULT 'minmax',
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_red_zone_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION red_zone(
    geometry[], float8, text, float8, float8, float8, float8[], text, geometry, float8, int)
IS 'one zone of a series'' profile: by default the top 5% of its range of scores';

CREATE FUNCTION red_zone(
    events geography[], level float8 DEFAULT NULL, rule text DEFAULT 'minmax',
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME', 'geoprof_red_zone_of_events'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION red_zone(
    geography[], float8, text, float8, float8, float8, float8[], text, geometry, float8, int)
IS 'one zone of a series'' profile: by default the top 5% of its range of scores';

CREATE FUNCTION geoprof_red_zone_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_red_zone_final IS 'internal: ends the red_zone aggregates';

DO $$
DECLARE
    place text;
    settings text;
BEGIN
    FOREACH place IN ARRAY ARRAY['geometry', 'geography'] LOOP
        FOREACH settings IN ARRAY ARRAY[
            '', ', level float8', ', level float8, b float8, f float8, g float8']
        LOOP
            CALL geoprof_define_aggregate(
                pg_catalog.format('red_zone(geom %s%s)', place, settings),
                'geoprof_red_zone_final', 'the red zone of a group of events');
        END LOOP;
    END LOOP;
END
$$;
-- Hit scores of places, and the peaks of a surface.

CREATE FUNCTION geoprof_fixed_surface(internal) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_fixed_surface
IS 'internal: finds a surface that is the same on every row of a query';

CREATE FUNCTION geoprof_hit_score(surface raster, place geometry) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10 SUPPORT geoprof_fixed_surface;

COMMENT ON FUNCTION geoprof_hit_score
IS 'the share of the area that is searched, best first, until a place is found; lower is better';

CREATE TYPE geoprof_ranked_place AS (
    ordinal int, rank int, score float8, hit_score float8, search_area float8, inside boolean);

COMMENT ON TYPE geoprof_ranked_place IS 'a row of geoprof_rank';

CREATE FUNCTION geoprof_rank(surface raster, places geometry[])
RETURNS SETOF geoprof_ranked_place AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_rank IS 'places in the order in which a surface would search them';

CREATE TYPE geoprof_evaluation AS (
    hit_score float8, search_area float8, error_distance float8, inside boolean);

COMMENT ON TYPE geoprof_evaluation IS 'the result of geoprof_evaluate';

CREATE FUNCTION geoprof_evaluate(surface raster, anchor geometry) RETURNS geoprof_evaluation
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 SUPPORT geoprof_fixed_surface;

COMMENT ON FUNCTION geoprof_evaluate IS 'how well a surface found a known anchor point';

CREATE FUNCTION geoprof_gini(surface raster, anchors geometry[]) RETURNS float8
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_gini
IS 'how well a surface found several known anchors: 1 is perfect, 0 is a random search';

CREATE FUNCTION geoprof_peak(surface raster) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_peak IS 'the centre of the best cell of a surface';

CREATE TYPE geoprof_local_peak AS (rank int, score float8, hit_score float8, geom geometry(Point));

COMMENT ON TYPE geoprof_local_peak IS 'a row of geoprof_peaks';

CREATE FUNCTION geoprof_peaks(surface raster, n int DEFAULT 5)
RETURNS SETOF geoprof_local_peak AS 'MODULE_PATHNAME'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000 SUPPORT geoprof_reader_rows;

COMMENT ON FUNCTION geoprof_peaks IS 'the highest local maxima of a surface';
-- Masks, priors and scales: from one raster to another on the same grid.

CREATE FUNCTION geoprof_mask(
    surface raster, keep geometry DEFAULT NULL, exclude geometry DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_mask
IS 'a surface without the cells whose centre is outside keep or inside exclude';

CREATE FUNCTION geoprof_weight(surface raster, prior raster)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, raster)
IS 'a surface multiplied by a prior on any grid, such as population density';

CREATE FUNCTION geoprof_weight(
    surface raster, places geometry[], factors float8[], otherwise float8 DEFAULT 1)
RETURNS raster AS 'MODULE_PATHNAME', 'geoprof_weight_by_places'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, geometry[], float8[], float8)
IS 'a surface multiplied by a factor for each place, such as a kind of land use';

CREATE FUNCTION geoprof_rescale(surface raster, scale text)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_rescale
IS 'a surface on another scale: relative, minmax, share or hit_score';
-- The data check.

CREATE FUNCTION geoprof_check(events geometry[])
RETURNS TABLE (severity text, code text, ordinal int, message text)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500 ROWS 3;

COMMENT ON FUNCTION geoprof_check
IS 'what is wrong with a series and what to do about it; never raises on bad events';
-- The descriptive statistics of a series.

CREATE FUNCTION geoprof_mean_center(events geometry[], weights float8[] DEFAULT NULL)
RETURNS geometry AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mean_center(geometry[], float8[])
IS 'the mean centre: the point of least total squared distance to the events';

CREATE FUNCTION geoprof_mean_center_final(internal) RETURNS geometry
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_mean_center_final IS 'internal: ends the geoprof_mean_center aggregate';

CALL geoprof_define_aggregate('geoprof_mean_center(geom geometry)', 'geoprof_mean_center_final',
                              'the mean centre of a group of events');

CREATE TYPE geoprof_centrography_row AS (
    events int, sites int,
    mean_center geometry(Point), median_center geometry(Point), cmd geometry(Point),
    standard_distance float8, ellipse geometry(Polygon), circle geometry(Polygon),
    mnnd float8, nn_index float8, nn_z float8,
    semi_major float8, semi_minor float8, azimuth float8, radius float8);

COMMENT ON TYPE geoprof_centrography_row IS 'the result of geoprof_centrography';

CREATE FUNCTION geoprof_centrography(
    events geometry[], weights float8[] DEFAULT NULL, area geometry DEFAULT NULL)
RETURNS geoprof_centrography_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;

COMMENT ON FUNCTION geoprof_centrography
IS 'the centres, spread and spacing of a series, in straight-line metres';
-- Tests of a series against chance.

CREATE FUNCTION geoprof_score_at(
    events geometry[], place geometry, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    combine text DEFAULT 'sum')
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_score_at IS 'the raw score of Rossmo''s formula at one point';

CREATE FUNCTION geoprof_significance(
    events geometry[], anchor geometry DEFAULT NULL, b float8 DEFAULT NULL, f float8 DEFAULT 1.2,
    g float8 DEFAULT 1.2, weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    runs int DEFAULT 999, seed bigint DEFAULT 0)
RETURNS TABLE (statistic text, observed float8, null_mean float8, null_sd float8, z float8,
               percentile float8, p_value float8, samples float8[])
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 5;

COMMENT ON FUNCTION geoprof_significance
IS 'Monte Carlo tests of a series against sites scattered at random';
CREATE FUNCTION geoprof_simulate(
    anchor geometry, n int, b float8, seed bigint DEFAULT 0, shape float8 DEFAULT 3,
    pattern text DEFAULT 'bulls_eye', second_anchor geometry DEFAULT NULL)
RETURNS geometry[]
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 1000;

COMMENT ON FUNCTION geoprof_simulate IS
    'a random series of n events around a known anchor: bulls_eye, uniform, bimodal or teardrop';
CREATE TYPE geoprof_sensitivity_row AS (
    events int, factor float8, b float8, zone text, cells int, area float8,
    barycenter geometry(Point), error_distance float8, hit_score float8);

COMMENT ON TYPE geoprof_sensitivity_row IS 'one zone of one profile tried by geoprof_sensitivity';

CREATE FUNCTION geoprof_sensitivity(
    events geometry[], anchor geometry DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    factors float8[] DEFAULT '{0.6,0.8,0.9,1,1.1,1.2,1.4}', from_event int DEFAULT NULL)
RETURNS SETOF geoprof_sensitivity_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 21;

COMMENT ON FUNCTION geoprof_sensitivity IS
    'how the red, yellow and green zones move as b is scaled, and as the series grows';
CREATE FUNCTION geoprof_jackknife(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS TABLE (ordinal int, peak_shift float8, overlap float8)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 25;

COMMENT ON FUNCTION geoprof_jackknife IS
    'for each event, how far the peak moves without it and how much of the best 5% stays';

CREATE FUNCTION geoprof_stability(
    events geometry[],
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    level float8 DEFAULT 0.05, rule text DEFAULT 'area')
RETURNS raster
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_stability IS
    'for each cell, the share of the leave-one-out profiles whose zone holds it';
CREATE FUNCTION geoprof_outliers(
    events geometry[], trees int DEFAULT 100, threshold float8 DEFAULT 0.6, seed bigint DEFAULT 0)
RETURNS TABLE (ordinal int, score float8, is_outlier boolean)
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000 ROWS 25;

COMMENT ON FUNCTION geoprof_outliers IS
    'how isolated each event is from its series, by an isolation forest';
-- Decay curves, for the `decay` of geoprof_surface.

CREATE FUNCTION geoprof_decay_at(decay jsonb, distance float8)
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;

COMMENT ON FUNCTION geoprof_decay_at IS 'the value of a decay curve at a distance in metres';

CREATE FUNCTION geoprof_fit_decay(distances float8[], kind text DEFAULT NULL)
RETURNS jsonb AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_fit_decay
IS 'the decay curve under which these journey distances are likeliest';
-- Probability surfaces for the anchor and the next event, and their calibration.

CREATE FUNCTION geoprof_bayes(
    events geometry[], model jsonb DEFAULT NULL, weights float8[] DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_bayes IS 'the probability density of the anchor of a series';

CREATE FUNCTION geoprof_forecast(
    events geometry[], model jsonb DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_forecast IS 'the probability density of the next event of a series';

CREATE FUNCTION geoprof_calibrate_add(internal, geometry[], geometry) RETURNS internal
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 500;

COMMENT ON FUNCTION geoprof_calibrate_add IS 'internal: adds a series to geoprof_calibrate';

CREATE FUNCTION geoprof_calibrate_final(internal) RETURNS jsonb
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_calibrate_final IS 'internal: ends geoprof_calibrate';

CREATE AGGREGATE geoprof_calibrate(events geometry[], anchor geometry) (
    SFUNC = geoprof_calibrate_add, STYPE = internal, SSPACE = 1000000,
    FINALFUNC = geoprof_calibrate_final, PARALLEL = SAFE);

COMMENT ON AGGREGATE geoprof_calibrate(geometry[], geometry)
IS 'a model for geoprof_bayes and geoprof_forecast, learnt from solved series, one a row';
-- Series with an unknown number of sources.

CREATE FUNCTION geoprof_mixture(
    events geometry[], sigma float8 DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    seed bigint DEFAULT 0)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_mixture
IS 'the probability density of the sources of a series, however many there are';

CREATE TYPE geoprof_source AS (ordinal int, source int, probability float8, geom geometry(Point));

COMMENT ON TYPE geoprof_source IS 'a row of geoprof_sources';

CREATE FUNCTION geoprof_sources(events geometry[], sigma float8 DEFAULT NULL, seed bigint DEFAULT 0)
RETURNS SETOF geoprof_source
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 30;

COMMENT ON FUNCTION geoprof_sources
IS 'for each event, its likeliest source, how sure that is, and where the source lies';
-- Both functions run a query of the caller's, which may read any table and call any function. So,
-- like query_to_xml, they are VOLATILE and PARALLEL UNSAFE, and set no search_path.

CREATE FUNCTION geoprof_network_surface(
    events geometry[], streets text,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, combine text DEFAULT 'sum',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    scale text DEFAULT 'relative', decay jsonb DEFAULT NULL)
RETURNS raster
AS 'MODULE_PATHNAME', 'geoprof_network_surface'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

COMMENT ON FUNCTION geoprof_network_surface IS
    'The geographic profile of a series, with distance along the streets that a query returns';

CREATE FUNCTION geoprof_network_distances(origins geometry[], destinations geometry[], streets text)
RETURNS TABLE (origin int, destination int, distance float8)
AS 'MODULE_PATHNAME', 'geoprof_network_distances'
LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

COMMENT ON FUNCTION geoprof_network_distances IS
    'The distance along streets from each origin to each destination that it can reach';
-- The scheduled job. It has no search_path of its own: `source` and `model` use the caller's.

CREATE FUNCTION geoprof_refresh(
    target text, source text, model text DEFAULT NULL, levels float8[] DEFAULT NULL,
    rule text DEFAULT 'area', min_sites int DEFAULT 5, force boolean DEFAULT false,
    OUT computed int, OUT unchanged int, OUT removed int, OUT failed int)
AS 'MODULE_PATHNAME', 'geoprof_refresh' LANGUAGE c VOLATILE PARALLEL UNSAFE COST 10000;

COMMENT ON FUNCTION geoprof_refresh(text, text, text, float8[], text, int, boolean) IS
'Keeps a profile and zones for every series of a query in two tables, computing only what changed.';
-- Layer styles for QGIS.

CREATE FUNCTION geoprof_qgis_style(layer text) RETURNS text
AS 'MODULE_PATHNAME', 'geoprof_qgis_style' LANGUAGE c IMMUTABLE PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_qgis_style(text) IS
'A QGIS style (QML) for a layer of zones, grid, surface, events or peak.';
-- A map, and a page about a series, that need nothing but a browser.

CREATE FUNCTION geoprof_svg(
    surface raster, events geometry[] DEFAULT NULL, places geometry[] DEFAULT NULL,
    labels text[] DEFAULT NULL, basemap geometry[] DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_svg IS 'a surface as an SVG map, with events, places and streets';

CREATE FUNCTION geoprof_report(
    events geometry[], title text DEFAULT NULL, surface raster DEFAULT NULL,
    places geometry[] DEFAULT NULL, labels text[] DEFAULT NULL, basemap geometry[] DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT 'manhattan',
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL)
RETURNS text AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000;

COMMENT ON FUNCTION geoprof_report
IS 'a series as one self-contained HTML page: map, zones, ranked places and checks';
DROP PROCEDURE geoprof_define_aggregate(text, text, text);
