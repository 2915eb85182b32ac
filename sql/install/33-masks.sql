-- Masks, priors and scales: from one raster to another on the same grid.

CREATE OR REPLACE FUNCTION geoprof_mask(
    surface raster, keep geometry DEFAULT NULL, exclude geometry DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_mask
IS 'a surface without the cells whose centre is outside keep or inside exclude';

CREATE OR REPLACE FUNCTION geoprof_weight(surface raster, prior raster)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, raster)
IS 'a surface multiplied by a prior on any grid, such as population density';

CREATE OR REPLACE FUNCTION geoprof_weight(
    surface raster, places geometry[], factors float8[], otherwise float8 DEFAULT NULL)
RETURNS raster AS 'MODULE_PATHNAME', 'geoprof_weight_by_places'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, geometry[], float8[], float8)
IS 'a surface multiplied by a factor for each place, such as a kind of land use';

CREATE OR REPLACE FUNCTION geoprof_weight(surface raster, places geoprof_place[])
RETURNS raster AS 'MODULE_PATHNAME', 'geoprof_weight_by_counts'
LANGUAGE c IMMUTABLE PARALLEL SAFE COST 5000;

COMMENT ON FUNCTION geoprof_weight(raster, geoprof_place[])
IS 'a surface multiplied by the density of counts at places, such as the residents of wards';

CREATE OR REPLACE FUNCTION geoprof_rescale(surface raster, scale text)
RETURNS raster AS 'MODULE_PATHNAME' LANGUAGE c IMMUTABLE PARALLEL SAFE COST 2000;

COMMENT ON FUNCTION geoprof_rescale
IS 'a surface on another scale: relative, minmax, share or hit_score';
