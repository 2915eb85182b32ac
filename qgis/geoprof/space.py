"""The coordinate system in which features travel to the database and results come back."""

from __future__ import annotations

import math
from statistics import median

from qgis.core import (
    QgsCoordinateReferenceSystem, QgsCoordinateTransform, QgsCoordinateTransformContext,
    QgsCsException, QgsGeometry, QgsProcessingException, QgsProcessingFeatureSource)

from .database import Database

LONGITUDE_LATITUDE = 4326


def find_srid(database: Database, crs: QgsCoordinateReferenceSystem) -> int | None:
    """By the authority's code. A USER code means something only on one computer."""
    authority, _, code = crs.authid().upper().replace("OGC:CRS84", "EPSG:4326").partition(":")
    if authority == "USER" or not code.isdigit():
        return None
    srid: int | None = database.value(
        "SELECT min(srid) FROM spatial_ref_sys "
        "WHERE upper(auth_name) = %(authority)s AND auth_srid = %(code)s",
        authority=authority, code=int(code))
    return srid


def is_on_earth(crs: QgsCoordinateReferenceSystem) -> bool:
    return bool(crs.isValid() and crs.toProj())


def at_origin(geometry: QgsGeometry) -> bool:
    return not geometry.isEmpty() and all(v.x() == 0 == v.y() for v in geometry.vertices())


def failed_geocodes(geometries: list[QgsGeometry]) -> set[int]:
    """Positions of the points at (0, 0), if that is over ten spreads from the other features.

    The extension has this rule too, but it cannot know a (0, 0) that has been reprojected.
    """
    zeros = {i for i, geometry in enumerate(geometries) if at_origin(geometry)}
    if not zeros:
        return zeros
    others = [geometry.vertexAt(0) for i, geometry in enumerate(geometries)
              if i not in zeros and not geometry.isEmpty()]
    if not others:
        return zeros
    x, y = median(point.x() for point in others), median(point.y() for point in others)
    spread = median(point.distance(x, y) for point in others)
    return zeros if math.hypot(x, y) > 10 * spread else set()


class Space:
    """That of the events' layer where the database knows it, so that results equal those of SQL.

    Otherwise it is longitude/latitude, or SRID 0 for a layer that is no map of the earth.
    """

    def __init__(self, database: Database, events: QgsProcessingFeatureSource,
                 context: QgsCoordinateTransformContext):
        self.context = context
        self.feedback = database.feedback
        self.layer_crs = self.crs = events.sourceCrs()
        self.srid = 0
        if not is_on_earth(self.crs):
            self.feedback.pushWarning(
                f'"{events.sourceName()}" has no coordinate system on the earth, so its units are '
                "taken as metres. If they are feet or degrees, set the layer's CRS and run again.")
            return
        self.srid = find_srid(database, self.crs) or 0
        if not self.srid:
            self.srid = LONGITUDE_LATITUDE
            self.crs = QgsCoordinateReferenceSystem(f"EPSG:{LONGITUDE_LATITUDE}")
            self.feedback.pushInfo(
                f'The database lacks the coordinate system of "{events.sourceName()}", so the work '
                "is done in longitude and latitude.")

    def transform(self, source: QgsCoordinateReferenceSystem,
                  target: QgsCoordinateReferenceSystem) -> QgsCoordinateTransform:
        if not self.srid:
            return QgsCoordinateTransform()
        return QgsCoordinateTransform(source, target, self.context)

    def require_comparable(self, name: str, crs: QgsCoordinateReferenceSystem) -> None:
        if is_on_earth(crs) != bool(self.srid):
            raise QgsProcessingException(
                f'Only one of "{name}" and the layer of events has a coordinate system. Set the '
                "CRS of the other.")

    def carry_in(self, source: QgsProcessingFeatureSource,
                 geometries: list[QgsGeometry]) -> list[str | None]:
        """Hexadecimal WKB in this system; None for a feature that has no place."""
        self.require_comparable(source.sourceName(), source.sourceCrs())
        transform = self.transform(source.sourceCrs(), self.crs)
        moves = not transform.isShortCircuited() and transform.isValid()
        failed = failed_geocodes(geometries) if moves or not self.srid else set()
        if failed and not self.srid:
            self.feedback.pushWarning(f'Left out as failed geocodes: {len(failed)} of the features '
                                      f'of "{source.sourceName()}", at (0, 0).')
        carried: list[str | None] = []
        for position, geometry in enumerate(geometries):
            # A failed geocode stays at (0, 0), where the extension knows it, except in SRID 0.
            if geometry.isEmpty() or (position in failed and not self.srid):
                carried.append(None)
                continue
            if moves and position not in failed:
                geometry = self._moved(geometry, transform, source.sourceName())
            carried.append(bytes(geometry.asWkb()).hex())
        return carried

    def carry_out(self, wkb: memoryview) -> QgsGeometry:
        """A result, in the system of the events' layer."""
        geometry = QgsGeometry()
        geometry.fromWkb(bytes(wkb))
        return self._moved(geometry, self.transform(self.crs, self.layer_crs), "the result")

    @staticmethod
    def _moved(geometry: QgsGeometry, transform: QgsCoordinateTransform, name: str) -> QgsGeometry:
        moved = QgsGeometry(geometry)
        try:
            moved.transform(transform)
        except QgsCsException:
            raise QgsProcessingException(
                f'{geometry.vertexAt(0).asWkt(6)} in "{name}" lies outside its coordinate system. '
                "Correct the feature, or set the layer's CRS.") from None
        return moved
