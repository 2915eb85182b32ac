"""Reads a layer's features into the JSON rows that a query turns into events and places."""

from __future__ import annotations

import json
import math
from datetime import datetime
from typing import Any, List, NoReturn

from qgis.core import (
    NULL, QgsFeature, QgsFeatureRequest, QgsGeometry, QgsProcessingException,
    QgsProcessingFeatureSource, QgsProcessingFeedback, QgsWkbTypes)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime

from . import dates
from .database import stop_if_cancelled
from .space import Space

Column = List[Any]
TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def events_sql(name: str) -> str:
    """A geoprof_event[], from the query's value of this name."""
    return _array_sql(name, "geoprof_event(geom, id, occurred, until, weight, traits)")


def places_sql(name: str) -> str:
    return _array_sql(name, "geoprof_place(geom, id, label, occurred, until, weight, traits)")


def shapes_sql(name: str) -> str:
    return _array_sql(name, "geom")


def _array_sql(name: str, element: str) -> str:
    return f"""(
        SELECT array_agg({element})
        FROM json_to_recordset(%({name})s) AS feature(
                 wkb text, id text, label text, occurred timestamp, until timestamp, weight float8,
                 traits jsonb),
             LATERAL (SELECT ST_GeomFromWKB(decode(wkb, 'hex'), %(srid)s)) AS placed(geom))"""


def plain(value: Any) -> Any:
    """A field's value as JSON can hold it; None for NULL and for blank text."""
    if isinstance(value, str):
        return value.replace("\0", "").strip() or None
    if isinstance(value, float):
        return None if not math.isfinite(value) else int(value) if value.is_integer() else value
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, (QDate, QDateTime, QTime)):
        return value.toString(Qt.DateFormat.ISODate) or None
    return None if value == NULL else str(value)


def read_trait(value: Any) -> Any:
    """Files that have no JSON or boolean type hold those as text."""
    if isinstance(value, str) and value[0] in "{[":
        try:
            return plain(json.loads(value))
        except ValueError:
            return value
    return TRUTHS.get(value.lower(), value) if isinstance(value, str) else value


class Features:
    """A layer or its selection, and the columns of it that will be sent."""

    def __init__(self, source: QgsProcessingFeatureSource, space: Space,
                 feedback: QgsProcessingFeedback, as_points: bool):
        self.source = source
        self.items: list[QgsFeature] = []
        # Faulty geometries are for the extension to judge.
        unchecked = QgsProcessingFeatureSource.Flag.FlagSkipGeometryValidityChecks
        for feature in source.getFeatures(QgsFeatureRequest(), unchecked):
            stop_if_cancelled(feedback)
            self.items.append(feature)
        self.geometries = [self._simple(item.geometry(), as_points) for item in self.items]
        feedback.pushInfo(f'Read {len(self.items)} features of "{source.sourceName()}".')
        if missing := sum(geometry.isEmpty() for geometry in self.geometries):
            feedback.pushWarning(f"Left out for having no geometry: {missing} of them.")
        self.columns: dict[str, Column] = {
            "wkb": space.carry_in(source, self.geometries), "weight": [1] * len(self.items)}

    @staticmethod
    def _simple(geometry: QgsGeometry, as_point: bool) -> QgsGeometry:
        if geometry.isEmpty() or geometry.type() == QgsWkbTypes.GeometryType.PointGeometry:
            return geometry
        geometry.convertToStraightSegment()
        if not as_point:
            return geometry
        inside = geometry.pointOnSurface()  # none for a faulty polygon
        return geometry.centroid() if inside.isEmpty() else inside

    def ids(self) -> Column:
        """With no field chosen, QGIS's own numbers, marked so that none is taken for a case's."""
        return self.columns.get("id") or [f"fid {item.id()}" for item in self.items]

    def as_json(self) -> str:
        rows = [dict(zip(self.columns, row)) for row in zip(*self.columns.values())]
        return json.dumps(rows, ensure_ascii=False)

    def values(self, field: str) -> Column:
        index = self.source.fields().lookupField(field)
        if index < 0:
            raise QgsProcessingException(
                f'"{self.source.sourceName()}" has no field named "{field}". Its fields are: '
                + ", ".join(self.source.fields().names()))
        return [plain(item.attribute(index)) for item in self.items]

    def texts(self, field: str) -> list[str | None]:
        return [None if value is None else str(value) for value in self.values(field)]

    def numbers(self, field: str) -> Column:
        numbers = self.values(field)
        for position, value in enumerate(numbers):
            try:
                numbers[position] = None if value is None else plain(float(value))
            except (TypeError, ValueError):
                self._refuse(field, position, "is not a number such as 1250 or 0.5.")
        return numbers

    def times(self, field: str, clock_field: str, order: dates.Order) -> Column:
        try:
            moments = dates.read_column(self.texts(field), order)
        except dates.DateError as error:
            self._refuse(field, error.position, str(error))
        for position, clock in enumerate(self.texts(clock_field) if clock_field else []):
            day = moments[position]
            try:
                if day and clock:
                    moments[position] = datetime.combine(day.date(), dates.read_clock(clock))
            except ValueError:
                self._refuse(clock_field, position, "is not a time of day such as 22:30 or 2230.")
        return [moment and moment.isoformat() for moment in moments]

    def traits(self, fields: list[str]) -> Column:
        """A field is one trait under its own name, unless it holds an object of traits."""
        traits: list[dict[str, Any]] = [{} for _ in self.items]
        for field in fields:
            for known, value in zip(traits, map(read_trait, self.values(field))):
                known.update(value if isinstance(value, dict) else {field: value})
        return traits

    def _refuse(self, field: str, position: int, problem: str) -> NoReturn:
        raise QgsProcessingException(
            f'In "{self.source.sourceName()}", feature {self.ids()[position]} has '
            f'"{self.values(field)[position]}" in the field "{field}", which {problem}') from None
