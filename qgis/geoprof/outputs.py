"""Writes the rows of a result as a vector layer."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from typing import Any

from qgis.core import (
    Qgis, QgsCoordinateReferenceSystem, QgsFeature, QgsField, QgsFields, QgsGeometry,
    QgsProcessingException, QgsProcessingUtils, QgsWkbTypes)
from qgis.PyQt.QtCore import QMetaType, QVariant

from .features import Features, plain
from .job import Job
from .styles import publish

if Qgis.QGIS_VERSION_INT >= 33800:
    FIELD_TYPES = {int: QMetaType.Type.Int, float: QMetaType.Type.Double,
                   str: QMetaType.Type.QString}
    NESTED_TYPES = [QMetaType.Type.QVariantMap, QMetaType.Type.QVariantList,
                    QMetaType.Type.QStringList]
else:
    FIELD_TYPES = {int: QVariant.Int, float: QVariant.Double, str: QVariant.String}
    NESTED_TYPES = [QVariant.Map, QVariant.List, QVariant.StringList]


def make_fields(columns: dict[str, type]) -> QgsFields:
    fields = QgsFields()
    for name, kind in columns.items():
        fields.append(QgsField(name, FIELD_TYPES[kind]))
    return fields


def write_layer(job: Job, name: str, style: str, fields: QgsFields, kind: QgsWkbTypes.Type,
                crs: QgsCoordinateReferenceSystem,
                rows: Iterable[tuple[QgsGeometry, list[Any]]]) -> None:
    sink, destination = job.algorithm.parameterAsSink(
        job.parameters, name, job.context, fields, kind, crs)
    if sink is None:
        return
    for geometry, attributes in rows:
        feature = QgsFeature(fields)
        feature.setGeometry(geometry)
        feature.setAttributes(attributes)
        if not sink.addFeature(feature):
            raise QgsProcessingException(f"Could not write {destination}: {sink.lastError()}")
    sink.flushBuffer()
    publish(job, name, destination, style)


def write_shapes(job: Job, name: str, style: str, kind: QgsWkbTypes.Type,
                 columns: dict[str, type], rows: Sequence[Any]) -> None:
    """Rows that have their own `wkb`."""
    write_layer(job, name, style, make_fields(columns), kind, job.space.layer_crs, (
        (job.space.carry_out(row.wkb), [getattr(row, column) for column in columns])
        for row in rows))


def write_features(job: Job, name: str, style: str, features: Features, columns: dict[str, type],
                   rows: Sequence[Any]) -> None:
    """Rows that name a feature by `ordinal`, as its point, with its fields after theirs.

    JSON and lists become text, which every format can hold.
    """
    own_fields = QgsFields()
    for field in features.source.fields():
        nested = field.type() in NESTED_TYPES
        own_fields.append(QgsField(field.name(), FIELD_TYPES[str]) if nested else field)
    multi = any(geometry.isMultipart() for geometry in features.geometries)

    def joined(row: Any) -> tuple[QgsGeometry, list[Any]]:
        attributes = [getattr(row, column) for column in columns]
        if row.ordinal is None:
            return QgsGeometry(), attributes + [None] * own_fields.count()
        point = QgsGeometry(features.geometries[row.ordinal - 1])
        if not point.isNull():
            point.get().dropZValue()
            point.get().dropMValue()
        if multi:
            point.convertToMultiType()
        return point, attributes + [
            json.dumps(plain(value), ensure_ascii=False) if isinstance(value, (dict, list))
            else value for value in features.items[row.ordinal - 1].attributes()]

    # A field whose name is taken gets a number. So does `fid`, which a GeoPackage needs unique.
    fields = QgsProcessingUtils.combineFields(make_fields({"fid": int, **columns}), own_fields)
    fields.remove(0)
    write_layer(job, name, style, fields,
                QgsWkbTypes.Type.MultiPoint if multi else QgsWkbTypes.Type.Point,
                features.source.sourceCrs(), map(joined, rows))
