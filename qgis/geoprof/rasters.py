"""Rasters to and from PostGIS's well-known binary, with one band."""

from __future__ import annotations

import math
import struct
from array import array
from dataclasses import dataclass
from pathlib import Path

from qgis.core import (
    Qgis, QgsCoordinateReferenceSystem, QgsCsException, QgsProcessingException, QgsRasterBlock,
    QgsRasterFileWriter, QgsRasterLayer, QgsRasterProjector, QgsRectangle)

from .database import Database
from .space import Space, find_srid

# Byte order, version, bands; cell size, corner and skew; SRID, columns, rows; the band's flags.
HEADER = struct.Struct("<BHH6diHHB")
FLOAT32, FLOAT64, HAS_NODATA = 10, 11, 64
PRIOR_NODATA = -3.4028234663852886e38
MAX_PRIOR_CELLS = 16_000_000
MAX_SIDE = 65_535


@dataclass
class Surface:
    extent: QgsRectangle
    columns: int
    rows: int
    data_type: Qgis.DataType
    nodata: float
    cells: bytes

    @staticmethod
    def from_wkb(wkb: memoryview) -> Surface:
        *_, width, height, left, top, _, _, _, columns, rows, band = HEADER.unpack_from(wkb)
        wide = band & 15 == FLOAT64
        nodata = struct.Struct("<d" if wide else "<f")
        return Surface(
            QgsRectangle(left, top + rows * height, left + columns * width, top), columns, rows,
            Qgis.DataType.Float64 if wide else Qgis.DataType.Float32,
            nodata.unpack_from(wkb, HEADER.size)[0], bytes(wkb[HEADER.size + nodata.size:]))

    def write(self, path: str, crs: QgsCoordinateReferenceSystem) -> None:
        writer = QgsRasterFileWriter(path)
        writer.setOutputFormat(QgsRasterFileWriter.driverForExtension(Path(path).suffix))
        file = writer.createOneBandRaster(self.data_type, self.columns, self.rows, self.extent, crs)
        block = QgsRasterBlock(self.data_type, self.columns, self.rows)
        block.setData(self.cells)
        if not (file and file.isValid() and file.setNoDataValue(1, self.nodata)
                and file.writeBlock(block, 1)):
            raise QgsProcessingException(
                f"Could not write {path}. Choose a .tif file in a folder that you may write to.")
        file.setEditable(False)


def window(layer: QgsRasterLayer, wanted: QgsRectangle) -> tuple[QgsRectangle, int, int]:
    """The layer's whole cells around an extent, with their numbers of columns and rows."""
    whole = layer.extent()
    width, height = whole.width() / layer.width(), whole.height() / layer.height()
    left = max(0, math.floor((wanted.xMinimum() - whole.xMinimum()) / width) - 1)
    right = min(layer.width(), math.ceil((wanted.xMaximum() - whole.xMinimum()) / width) + 1)
    top = max(0, math.floor((whole.yMaximum() - wanted.yMaximum()) / height) - 1)
    bottom = min(layer.height(), math.ceil((whole.yMaximum() - wanted.yMinimum()) / height) + 1)
    columns, rows = right - left, bottom - top
    if columns <= 0 or rows <= 0:
        raise QgsProcessingException(f'The prior "{layer.name()}" does not cover the series.')
    if columns * rows > MAX_PRIOR_CELLS or max(columns, rows) > MAX_SIDE:
        raise QgsProcessingException(
            f'The prior "{layer.name()}" has {columns} by {rows} cells around the series, and at '
            f"most {MAX_PRIOR_CELLS:,} are sent. Resample it to larger cells.")
    x, y = whole.xMinimum(), whole.yMaximum()
    return (QgsRectangle(x + left * width, y - bottom * height, x + right * width,
                         y - top * height), columns, rows)


def prior_wkb(layer: QgsRasterLayer, around: QgsRectangle, space: Space,
              database: Database) -> bytes:
    """Band 1 where it meets the map, in its own cells if the database knows its system."""
    space.require_comparable(layer.name(), layer.crs())
    if not layer.width():
        raise QgsProcessingException(f'The prior "{layer.name()}" is a picture, not a grid.')
    try:
        wanted = space.transform(space.crs, layer.crs()).transformBoundingBox(around)
    except QgsCsException:
        raise QgsProcessingException(
            f'The prior "{layer.name()}" does not cover the series.') from None
    extent, columns, rows = window(layer, wanted)
    reader = provider = layer.dataProvider().clone()
    srid = find_srid(database, layer.crs()) if space.srid else 0
    if srid is None:
        srid, reader = space.srid, QgsRasterProjector()
        reader.setPrecision(QgsRasterProjector.Precision.Exact)
        reader.setInput(provider)
        reader.setCrs(layer.crs(), space.crs, space.context)
        extent = space.transform(layer.crs(), space.crs).transformBoundingBox(extent)
    block = reader.block(1, extent, columns, rows)
    cells = (PRIOR_NODATA if block.isNoData(i) else block.value(i) for i in range(columns * rows))
    header = HEADER.pack(1, 0, 1, extent.width() / columns, -extent.height() / rows,
                         extent.xMinimum(), extent.yMaximum(), 0, 0, srid, columns, rows,
                         FLOAT64 | HAS_NODATA)
    return header + struct.pack("<d", PRIOR_NODATA) + array("d", cells).tobytes()
