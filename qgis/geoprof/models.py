"""The choice of a model, and the SQL that makes its surface."""

from __future__ import annotations

import json
from typing import Any

from qgis.core import QgsProcessingException

from .algorithm import LINES, Algorithm
from .features import events_sql, shapes_sql
from .job import Job

KINDS = {"bayes": "Bayes: the probability of the anchor", "rossmo": "Rossmo's formula",
         "mixture": "Mixture: more than one source"}
# The function of each kind of model that has settings, and their types.
FUNCTIONS = {
    "rossmo": ("geoprof_surface", {"b": "float8", "f": "float8", "g": "float8", "metric": "text",
                                   "combine": "text", "decay": "jsonb"}),
    "mixture": ("geoprof_mixture", {"sigma": "float8", "seed": "bigint"})}


def add_settings(algorithm: Algorithm, label: str = "Calibrated model (JSON)") -> None:
    algorithm.add_text("SETTINGS", label, lines=True, advanced=True)


def add_model(algorithm: Algorithm) -> None:
    algorithm.add_choice("MODEL", "Model", KINDS.values())
    add_settings(algorithm, "Settings of the model, or a calibrated model (JSON)")
    algorithm.add_layer("JOURNEYS", "Solved journeys: lines from home to offence", LINES,
                        optional=True, advanced=True)


def send_settings(job: Job) -> None:
    """As %(model)s, for a function that has only one kind of model."""
    settings = job.json_object("SETTINGS")
    job.values["model"] = json.dumps(settings) if settings else None


def send_model(job: Job) -> dict[str, Any]:
    """As %(model)s and %(journeys)s."""
    kind, settings = list(KINDS)[job.choice("MODEL")], job.json_object("SETTINGS")
    named = str(settings.pop("kind", kind)).lower().replace("decay", "rossmo")
    calibrated = "version" in settings
    allowed = FUNCTIONS[kind][1] if kind in FUNCTIONS else settings if calibrated else ["model"]
    if named != kind or any(key not in allowed for key in settings):
        takes = ", ".join(allowed) if kind in FUNCTIONS else "a result of geoprof_calibrate"
        raise QgsProcessingException(
            f'The settings are not those of the model "{KINDS[kind]}", which takes {takes}.')
    if kind != "bayes" and job.given("JOURNEYS"):
        raise QgsProcessingException("Only the Bayes model learns from solved journeys.")
    model: dict[str, Any] = {"model": settings} if calibrated else settings
    model["kind"] = kind
    job.values["model"] = json.dumps(model)
    job.send_optional("JOURNEYS")
    return model


def surface_sql(model: dict[str, Any]) -> str:
    """Needs %(cell_size)s, and what send_model sent."""
    if model["kind"] == "bayes":
        function, options = "geoprof_bayes", [
            "model => %(model)s::jsonb", f"journeys => {shapes_sql('journeys')}"]
    else:
        function, types = FUNCTIONS[model["kind"]]
        options = [f"{key} => (%(model)s::jsonb ->> '{key}')::{kind}"
                   for key, kind in types.items() if key in model]
    return f"{function}({', '.join([events_sql('events'), *options])}, cell_size => %(cell_size)s)"
