from qgis.core import QgsProcessingException

from .. import maps, models
from ..algorithm import Algorithm
from ..features import events_sql, places_sql, shapes_sql
from ..job import Job
from ..outputs import write_features


class RankAddresses(Algorithm):
    """Puts people in the order in which to check them, by where their addresses lie in the profile
    of a series. The result has each person's best address.

    A rank is a lead to follow up. It is not evidence against anyone.
    """

    NAME = "suspects"
    TITLE = "Rank addresses"

    def declare(self) -> None:
        self.add_addresses(optional=False)
        models.add_model(self)
        self.add_output("OUTPUT", "Ranked addresses")

    def perform(self, job: Job) -> None:
        job.send_events()
        addresses = job.read("ADDRESSES", "ADDRESSES_")
        job.send("addresses", addresses)
        models.send_model(job)
        people = job.rows(f"""
            SELECT ordinal, rank, label, score, search_area, distance
            FROM geoprof_suspects({events_sql('events')}, {places_sql('addresses')},
                                  %(model)s::jsonb, {shapes_sql('journeys')})""")
        if not people:
            raise QgsProcessingException(maps.TOO_THIN)
        write_features(job, "OUTPUT", "addresses", addresses, {
            "rank": int, "label": str, "score": float, "search_area": float, "distance": float},
            people)
