"""One run of an algorithm: its parameters, its layers and its database."""

from __future__ import annotations

import json
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm, QgsProcessingContext, QgsProcessingException,
    QgsProcessingFeatureSource, QgsProcessingFeedback)

from . import dates
from .database import Database
from .features import Features, events_sql
from .space import Space


class Job:
    """`values` gathers what queries may name as %(name)s. Nothing else of the user's enters SQL."""

    def __init__(self, algorithm: QgsProcessingAlgorithm, parameters: dict[str, Any],
                 context: QgsProcessingContext, database: Database):
        self.algorithm = algorithm
        self.parameters = parameters
        self.context = context
        self.database = database
        self.feedback: QgsProcessingFeedback = database.feedback
        self.space = Space(database, self.source("INPUT"), context.transformContext())
        self.values: dict[str, object] = {"srid": self.space.srid}
        self.results: dict[str, object] = {}

    def rows(self, sql: str, **values: object) -> list[Any]:
        return self.database.rows(sql, **self.values, **values)

    def given(self, name: str) -> bool:
        return self.parameters.get(name) not in (None, "", [])

    def text(self, name: str) -> str:
        return str(self.algorithm.parameterAsString(self.parameters, name, self.context))

    def number(self, name: str) -> float | None:
        if not self.given(name):
            return None
        return float(self.algorithm.parameterAsDouble(self.parameters, name, self.context))

    def choice(self, name: str) -> int:
        return int(self.algorithm.parameterAsEnum(self.parameters, name, self.context))

    def json_object(self, name: str) -> dict[str, Any]:
        try:
            value = json.loads(self.text(name).strip() or "{}")
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise QgsProcessingException(
                f'"{self.label(name)}" must be a JSON object, with names in double quotes.')
        return value

    def label(self, name: str) -> str:
        return str(self.algorithm.parameterDefinition(name).description())

    def require_with(self, name: str, needed: str) -> None:
        if self.given(name) and not self.given(needed):
            raise QgsProcessingException(f'"{self.label(name)}" needs "{self.label(needed)}".')

    def source(self, name: str) -> QgsProcessingFeatureSource:
        source = self.algorithm.parameterAsSource(self.parameters, name, self.context)
        if source is None:
            raise QgsProcessingException(self.algorithm.invalidSourceError(self.parameters, name))
        return source

    def read(self, layer: str, prefix: str, as_points: bool = True) -> Features:
        """A layer, with the fields that the parameters which start with the prefix have chosen."""
        features = Features(self.source(layer), self.space, self.feedback, as_points)
        if all(geometry.isEmpty() for geometry in features.geometries):
            raise QgsProcessingException(
                f'"{self.label(layer)}" has no features on the map. If "Selected features only" is '
                "ticked, select some.")
        for column, reader in (("id", features.texts), ("label", features.texts),
                               ("weight", features.numbers)):
            if field := self.text(prefix + column.upper()):
                features.columns[column] = reader(field)
        order = list(dates.Order)[self.choice("DATE_ORDER")]
        for column, name in ("occurred", "OCCURRED"), ("occurred", "SINCE"), ("until", "UNTIL"):
            self.require_with(f"{prefix}{name}_TIME", prefix + name)
            if field := self.text(prefix + name):
                features.columns[column] = features.times(
                    field, self.text(f"{prefix}{name}_TIME"), order)
        if self.given(prefix + "TRAITS"):
            # parameterAsFields was renamed in QGIS 3.32.
            read = getattr(self.algorithm, "parameterAsStrings", None)
            features.columns["traits"] = features.traits((read or self.algorithm.parameterAsFields)(
                self.parameters, prefix + "TRAITS", self.context))
        return features

    def send(self, name: str, features: Features | None) -> None:
        self.values[name] = features and features.as_json()

    def send_events(self, always_ids: bool = True) -> Features:
        events = self.read("INPUT", "")
        if always_ids:
            events.columns["id"] = events.ids()
        self.send("events", events)
        if not self.space.layer_crs.isValid() and self.rows(
                f"SELECT 1 FROM geoprof_check({events_sql('events')}) WHERE code = 'no_srid'"):
            raise QgsProcessingException(
                f'"{events.source.sourceName()}" has no coordinate system, and its coordinates '
                "look like degrees. Set the layer's CRS, which is probably EPSG:4326.")
        return events

    def send_optional(self, layer: str, as_points: bool = False) -> None:
        """Under the layer's name in lower case. Its fields' parameters start with LAYER_."""
        features = self.read(layer, layer + "_", as_points) if self.given(layer) else None
        self.send(layer.lower(), features)
