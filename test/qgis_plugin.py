"""Installs the QGIS plugin from its ZIP for a new user, and runs its algorithms."""

import functools
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from qgis import utils
from qgis.analysis import QgsNativeAlgorithms
from qgis.core import (
    NULL, QgsApplication, QgsCoordinateTransformContext, QgsProcessingContext,
    QgsProcessingFeedback, QgsProject, QgsSettings, QgsVectorFileWriter, QgsWkbTypes)

import drawing
from support import ROOT


@functools.cache
def install():
    drawing.application()
    plugins = Path(QgsApplication.qgisSettingsDirPath()) / "python/plugins"
    built = subprocess.check_output([ROOT / "scripts/qgis-plugin", plugins.parent], text=True)
    with zipfile.ZipFile(built.strip()) as archive:
        archive.extractall(plugins)
    QgsApplication.processingRegistry().addProvider(QgsNativeAlgorithms())
    QgsSettings().setValue("PythonPlugins/geoprof", True)
    sys.path.insert(0, str(plugins))  # before the build's geoprof.so
    utils.plugin_paths = [str(plugins)]
    utils.updateAvailablePlugins()
    assert utils.loadPlugin("geoprof") and utils.startProcessingPlugin("geoprof")


def save_connection(name, db, user="postgres", **more):
    """As the New Connection dialog does."""
    settings = QgsSettings()
    for key, value in {"host": db.host, "port": "5432", "database": db.name, "username": user,
                       "saveUsername": "true", **more}.items():
        settings.setValue(f"PostgreSQL/connections/{name}/{key}", value)
    settings.sync()


def saved(layer, path, multi=False):
    options = QgsVectorFileWriter.SaveVectorOptions()
    if multi:
        options.overrideGeometryType = QgsWkbTypes.MultiPoint
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    failure, *_ = QgsVectorFileWriter.writeAsVectorFormatV3(
        layer, str(path), QgsCoordinateTransformContext(), options)
    assert not failure
    return str(path)


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.warnings, self.errors = [], []

    def pushWarning(self, text):
        self.warnings.append(text)

    def reportError(self, text, *_):
        self.errors.append(text)


class Run:
    """An algorithm, run in this process. Outputs are temporary unless they are given."""

    def __init__(self, name, log=None, **parameters):
        algorithm = QgsApplication.processingRegistry().createAlgorithmById("geoprof:" + name)
        self.log = log or Log()
        self.context = QgsProcessingContext()
        self.context.setProject(QgsProject.instance())
        outputs = {output.name(): "TEMPORARY_OUTPUT"
                   for output in algorithm.destinationParameterDefinitions()}
        self.results, _ = algorithm.run(
            {"DATABASE": "crime", **outputs, **parameters}, self.context, self.log)

    @property
    def error(self):
        (error,) = self.log.errors
        assert "Traceback" not in error
        return error

    def path(self, output="OUTPUT"):
        assert not self.log.errors, self.log.errors
        return self.results[output]

    def layer(self, output="OUTPUT"):
        return self.context.getMapLayer(self.path(output))

    def rows(self, *fields, output="OUTPUT"):
        return rows_of(self.layer(output), *fields)


def rows_of(layer, *fields):
    return [tuple(None if feature[field] == NULL else feature[field] for field in fields)
            for feature in layer.getFeatures()]


def qgis_process(algorithm, **parameters):
    """The results and the log of a run from the command line."""
    program = Path(shutil.which("qgis_process"))
    # Debian 12's launcher passes an option that its own program, beside it, does not know.
    if program.with_suffix(".bin").exists():
        program = program.with_suffix(".bin")
    done = subprocess.run(
        [program, "run", algorithm, "--json", "--",
         *(f"{name}={value}" for name, value in parameters.items())],
        capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
