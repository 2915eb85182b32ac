SELECT layer, xpath('//renderer-v2/@type | //rasterrenderer/@type',
                    geoprof_qgis_style(layer)::xml)::text AS renderer
FROM unnest(ARRAY['zones', 'probability', 'GRID', 'surface', 'events', 'peak', 'addresses',
                  'series', 'candidates', 'findings', NULL]) AS layer;

SELECT geoprof_qgis_style('streets');
