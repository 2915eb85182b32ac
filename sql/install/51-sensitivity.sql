CALL geoprof_define_type('geoprof_sensitivity_row', 'one zone of one profile tried by geoprof_sensitivity', $$
    events int, factor float8, b float8, zone text, cells int, area float8,
    barycenter geometry(Point), error_distance float8, hit_score float8
$$);

CREATE OR REPLACE FUNCTION geoprof_sensitivity(
    events geometry[], anchor geometry DEFAULT NULL,
    b float8 DEFAULT NULL, f float8 DEFAULT 1.2, g float8 DEFAULT 1.2,
    weights float8[] DEFAULT NULL, metric text DEFAULT NULL,
    area geometry DEFAULT NULL, cell_size float8 DEFAULT NULL, cells int DEFAULT NULL,
    factors float8[] DEFAULT '{0.6,0.8,0.9,1,1.1,1.2,1.4}', from_event int DEFAULT NULL)
RETURNS SETOF geoprof_sensitivity_row
AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10000 ROWS 21;

CALL geoprof_define_forms(
    'geoprof_sensitivity',
    'how the red, yellow and green zones move as b is scaled, and as the series grows');
