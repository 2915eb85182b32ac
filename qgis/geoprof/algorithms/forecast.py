from .. import maps, models
from ..algorithm import Algorithm
from ..features import events_sql
from ..job import Job


class Forecast(Algorithm):
    """Maps where the next event of a series is most likely, if the series goes on.

    With dates, recent events count for more.
    """

    NAME = "forecast"
    TITLE = "Forecast the next event"

    def declare(self) -> None:
        models.add_settings(self)
        maps.add_ground(self, "targets")
        maps.add_map_outputs(self, "Forecast")

    def perform(self, job: Job) -> None:
        job.send_events()
        models.send_settings(job)
        maps.write_map(job, f"geoprof_forecast({events_sql('events')}, %(model)s::jsonb, "
                            "cell_size => %(cell_size)s)", is_probability=True)
