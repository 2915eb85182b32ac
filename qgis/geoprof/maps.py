"""What a profile and a forecast share: a mask and a prior in; a surface, zones and a peak out."""

from __future__ import annotations

import re

from qgis.core import (
    QgsProcessingException, QgsProcessingParameterNumber, QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer, QgsRectangle, QgsWkbTypes)

from .algorithm import POLYGONS, Algorithm
from .features import places_sql, shapes_sql
from .job import Job
from .outputs import write_shapes
from .rasters import Surface, prior_wkb
from .styles import publish, will_load

RULES = {None: "As suits the model", "area": "By share of the map (%)", "size": "By size (km²)",
         "mass": "By probability (%)"}
ZONE_COLUMNS = {"id": int, "name": str, "level": float, "area": float, "area_share": float,
                "score_share": float}
TOO_THIN = ("There is nothing to map: the series needs events at two or more places. "
            '"Check a series" shows which events were left out.')


def add_ground(algorithm: Algorithm, counts: str) -> None:
    algorithm.add_layer("KEEP", "Mask: search only inside", POLYGONS, optional=True, advanced=True)
    algorithm.add_layer("EXCLUDE", "Mask: leave out", POLYGONS, optional=True, advanced=True)
    algorithm.add_layer("PRIOR", f"Prior: places with {counts}", optional=True, advanced=True)
    algorithm.add_field("PRIOR_WEIGHT", "Prior: the count at a place", "PRIOR", advanced=True)
    add_grid(algorithm)


def add_grid(algorithm: Algorithm) -> None:
    algorithm.add(QgsProcessingParameterRasterLayer(
        "PRIOR_RASTER", "Prior: a raster of density", optional=True), advanced=True)
    algorithm.add(QgsProcessingParameterNumber(
        "CELL_SIZE", "Cell size (m)", QgsProcessingParameterNumber.Type.Double, optional=True,
        minValue=0), advanced=True)


def add_map_outputs(algorithm: Algorithm, subject: str) -> None:
    algorithm.add_choice("RULE", "Zones", RULES.values())
    algorithm.add_text("LEVELS", "Levels of the zones, such as 5 10 25", advanced=True)
    algorithm.add(QgsProcessingParameterRasterDestination(
        "SURFACE", f"{subject} surface", optional=True))
    algorithm.add_output("ZONES", f"{subject} zones", POLYGONS, optional=True)
    algorithm.add_output("PEAK", f"{subject} peak", optional=True)


def send_grid(job: Job, surface_sql: str) -> None:
    """As %(cell_size)s and %(prior_raster)s, which is cut to the surface."""
    job.values.update(cell_size=job.number("CELL_SIZE"), prior_raster=None)
    if not job.given("PRIOR_RASTER"):
        return
    layer = job.algorithm.parameterAsRasterLayer(job.parameters, "PRIOR_RASTER", job.context)
    if layer is None:
        raise QgsProcessingException(
            job.algorithm.invalidRasterError(job.parameters, "PRIOR_RASTER"))
    (box,) = job.rows(f"""SELECT ST_XMin(e) a, ST_YMin(e) b, ST_XMax(e) c, ST_YMax(e) d
                          FROM ST_Envelope({surface_sql}) AS e""")
    if box.a is None:
        raise QgsProcessingException(TOO_THIN)
    job.values["prior_raster"] = prior_wkb(layer, QgsRectangle(*box), job.space, job.database)


def with_ground(job: Job, surface_sql: str) -> str:
    job.require_with("PRIOR_WEIGHT", "PRIOR")
    send_grid(job, surface_sql)
    for layer in "KEEP", "EXCLUDE", "PRIOR":
        job.send_optional(layer)
    if job.given("KEEP") or job.given("EXCLUDE"):
        surface_sql = (f"geoprof_mask({surface_sql}, ST_Collect({shapes_sql('keep')}), "
                       f"ST_Collect({shapes_sql('exclude')}))")
    if job.given("PRIOR"):
        surface_sql = f"geoprof_weight({surface_sql}, {places_sql('prior')})"
    if job.given("PRIOR_RASTER"):
        surface_sql = f"geoprof_weight({surface_sql}, ST_RastFromWKB(%(prior_raster)s))"
    return surface_sql


def read_levels(job: Job, rule: str) -> list[float] | None:
    """Percentages or square kilometres, as the shares or square metres of geoprof_zones."""
    try:
        levels = [float(word) for word in re.findall(r"[^\s,;%]+", job.text("LEVELS"))]
    except ValueError:
        levels = [0]
    if not all(level > 0 and (rule == "size" or level <= 100) for level in levels):
        raise QgsProcessingException(
            "The levels must be percentages such as 5 10 25, or square kilometres such as 0.5 1 2.")
    return [level * 1e6 if rule == "size" else level / 100 for level in levels] or None


def write_map(job: Job, surface_sql: str, is_probability: bool) -> None:
    rule = list(RULES)[job.choice("RULE")] or ("mass" if is_probability else "area")
    if rule == "mass" and not is_probability:
        raise QgsProcessingException(
            "Rossmo's scores are not probabilities. Choose other zones, or the Bayes model.")
    levels = read_levels(job, rule)
    # The surface is made once, and comes back with the first zone.
    zones = job.rows(f"""
        WITH map AS MATERIALIZED (SELECT {with_ground(job, surface_sql)} AS surface)
        SELECT {', '.join(ZONE_COLUMNS)}, ST_AsBinary(geom) AS wkb,
               CASE id WHEN 1 THEN ST_AsBinary(geoprof_peak(surface)) END AS peak,
               CASE id WHEN 1 THEN ST_AsBinary(geoprof_rescale(surface, 'relative')) END AS raster
        FROM map, geoprof_zones(surface, %(levels)s::float8[], %(rule)s) ORDER BY id""",
                     levels=levels, rule=rule)
    if not zones:
        raise QgsProcessingException(TOO_THIN)
    write_shapes(job, "ZONES", "probability" if rule == "mass" else "zones",
                 QgsWkbTypes.Type.MultiPolygon, ZONE_COLUMNS, zones)
    write_shapes(job, "PEAK", "peak", QgsWkbTypes.Type.Point, {},
                 [zones[0]._replace(wkb=zones[0].peak)])
    if path := job.algorithm.parameterAsOutputLayer(job.parameters, "SURFACE", job.context):
        Surface.from_wkb(zones[0].raster).write(path, job.space.crs)
        # Beneath the zones, it would change their colours.
        publish(job, "SURFACE", path, "surface", shown=not will_load(job, "ZONES"))
