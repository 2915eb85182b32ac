-- Layer styles for QGIS.

CREATE OR REPLACE FUNCTION geoprof_qgis_style(layer text) RETURNS text
AS 'MODULE_PATHNAME', 'geoprof_qgis_style' LANGUAGE c IMMUTABLE PARALLEL SAFE;

COMMENT ON FUNCTION geoprof_qgis_style(text) IS
'a QGIS style (QML) for a kind of result, such as zones, surface, addresses or series';
