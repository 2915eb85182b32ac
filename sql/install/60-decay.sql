-- Decay curves, for the `decay` of geoprof_surface.

CREATE OR REPLACE FUNCTION geoprof_decay_at(decay jsonb, distance float8)
RETURNS float8 AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 10;

COMMENT ON FUNCTION geoprof_decay_at IS 'the value of a decay curve at a distance in metres';

CREATE OR REPLACE FUNCTION geoprof_fit_decay(distances float8[], kind text DEFAULT NULL)
RETURNS jsonb AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_fit_decay
IS 'the decay curve under which these journey distances are likeliest';
