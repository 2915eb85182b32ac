from qgis.core import QgsProcessingParameterNumber

from .. import models
from ..algorithm import Algorithm
from ..features import events_sql
from ..job import Job
from ..outputs import write_features


class FindSeries(Algorithm):
    """Proposes which incidents may be the work of one offender, by how close they are in place,
    time and method. Choose the date and the traits too: place alone says little.

    Each proposed series has a colour, and is named after its earliest incident. Read the files
    before you treat one as a series.
    """

    NAME = "link"
    TITLE = "Find series"
    EVENTS = "Incidents"

    def declare(self) -> None:
        self.add_traits()
        models.add_settings(self)
        self.add(QgsProcessingParameterNumber(
            "THRESHOLD", "Evidence that a link needs", QgsProcessingParameterNumber.Type.Double,
            optional=True), advanced=True)
        self.add_output("OUTPUT", "Proposed series")

    def perform(self, job: Job) -> None:
        incidents = job.send_events()
        models.send_settings(job)
        links = job.rows(f"""
            SELECT ordinal, series, evidence
            FROM geoprof_link({events_sql('events')}, %(model)s::jsonb, %(threshold)s)""",
                         threshold=job.number("THRESHOLD"))
        linked = [link.series for link in links if link.series is not None]
        job.feedback.pushInfo(f"{len(set(linked))} series hold {len(linked)} of the incidents.")
        write_features(job, "OUTPUT", "series", incidents, {"series": str, "evidence": float},
                       links)
