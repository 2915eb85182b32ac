SELECT layer, xpath('//renderer-v2/@type | //rasterrenderer/@type',
                    geoprof_qgis_style(layer)::xml)::text AS renderer
FROM unnest(ARRAY['zones', 'GRID', 'surface', 'events', 'peak', NULL]) AS layer;

SELECT geoprof_qgis_style('streets');
