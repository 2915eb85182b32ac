import json
from datetime import date
from pathlib import Path

from qgis.core import QgsProcessingException, QgsProcessingParameterFileDestination

from .. import maps, models
from ..algorithm import Algorithm
from ..features import events_sql, places_sql, shapes_sql
from ..job import Job

DETAILS = {"reference": "Case reference", "author": "Author", "marking": "Protective marking",
           "notes": "Notes"}


class WriteReport(Algorithm):
    """Writes one page about a series, to read in a browser or print: where to search, whom to
    check first, when the next event may come, and how sure that is.

    The page holds the names and addresses that you give it, so handle it as you would the case
    file.
    """

    NAME = "report"
    TITLE = "Write a report"

    def declare(self) -> None:
        self.add_traits()
        self.add_text("TITLE", "Title")
        self.add_addresses(optional=True)
        self.add_layer("BASEMAP", "Streets or districts to draw", optional=True)
        self.add_field("BASEMAP_LABEL", "Name of a street or district", "BASEMAP")
        models.add_model(self)
        self.add_layer("BACKGROUND", "Background: all incidents of this kind", optional=True,
                       advanced=True)
        maps.add_grid(self)
        for key, label in DETAILS.items():
            self.add_text(key.upper(), label, lines=key == "notes", advanced=True)
        self.add(QgsProcessingParameterFileDestination("OUTPUT", "Report", "HTML files (*.html)"))

    def perform(self, job: Job) -> None:
        job.send_events(always_ids=False)  # the page numbers them itself
        maps.send_grid(job, models.surface_sql(models.send_model(job)))
        job.send_optional("ADDRESSES", as_points=True)
        job.send_optional("BACKGROUND", as_points=True)
        job.send_optional("BASEMAP")
        details = {key: text for key in DETAILS if (text := job.text(key.upper()))}
        ((page,),) = job.rows(f"""
            SELECT geoprof_report(
                {events_sql('events')}, title => %(title)s, model => %(model)s::jsonb,
                journeys => {shapes_sql('journeys')}, prior => ST_RastFromWKB(%(prior_raster)s),
                places => {places_sql('addresses')}, basemap => {places_sql('basemap')},
                background => {events_sql('background')}, cell_size => %(cell_size)s,
                details => %(details)s::jsonb)""",
                              title=job.text("TITLE") or None,
                              details=json.dumps({**details, "date": date.today().isoformat()}))
        path = job.algorithm.parameterAsFileOutput(job.parameters, "OUTPUT", job.context)
        try:
            Path(path).write_text(page, encoding="utf-8")
        except OSError as error:
            raise QgsProcessingException(f"Could not write {path}: {error.strerror}") from None
        job.results["OUTPUT"] = path
