from __future__ import annotations

import json
from collections import defaultdict

from qgis.core import QgsProcessingParameterNumber

from .. import models
from ..algorithm import Algorithm
from ..features import Features, events_sql
from ..job import Job
from ..outputs import write_features


def contents(features: Features) -> list[str]:
    columns = [column for name, column in features.columns.items() if name != "id"]
    return [json.dumps(row, sort_keys=True) for row in zip(*columns)]


def number_as_in_pool(series: Features, pool: Features) -> list[str | None]:
    """The extension knows members by id, but two layers number their features apart. So a member
    takes the number of a feature of the pool that has the same place, times and traits."""
    members = set(zip(series.columns["id"], contents(series)))
    twins: dict[str, list[str]] = defaultdict(list)
    # In a selection of the pool's own layer, the member itself is taken before its twins.
    for number, content in sorted(zip(pool.columns["id"], contents(pool)),
                                  key=members.__contains__):
        twins[content].append(number)
    return [twins[content].pop() if twins[content] else None for content in contents(series)]


class FindCandidates(Algorithm):
    """Lists the other incidents that most likely belong to a series, best first.

    The fields that you choose must have the same names in both layers. The series may be a
    selection of the layer of incidents: its own events are left out.
    """

    NAME = "candidates"
    TITLE = "Find candidates for a series"

    def declare(self) -> None:
        self.add_traits()
        self.add_layer("POOL", "Incidents to search")
        self.add(QgsProcessingParameterNumber(
            "TOP", "Number of candidates", defaultValue=50, minValue=1))
        models.add_settings(self)
        self.add_output("OUTPUT", "Candidates")

    def perform(self, job: Job) -> None:
        series, pool = job.send_events(), job.read("POOL", "")
        if not job.given("ID"):
            pool.columns["id"] = pool.ids()
            series.columns["id"] = number_as_in_pool(series, pool)
            job.send("events", series)
            if None in series.columns["id"]:
                job.feedback.pushWarning(
                    "Not every event of the series was found among the incidents. If they are "
                    f'there, choose "{job.label("ID")}", so that they are left out.')
        job.send("pool", pool)
        models.send_settings(job)
        candidates = job.rows(f"""
            SELECT * FROM geoprof_candidates({events_sql('events')}, {events_sql('pool')},
                                             %(model)s::jsonb, %(top)s::int)""",
                              top=job.number("TOP"))
        write_features(job, "OUTPUT", "candidates", pool, {
            "rank": int, "evidence": float, "distance": float, "days": float, "similarity": float},
            candidates)
