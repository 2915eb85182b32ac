from .. import maps, models
from ..algorithm import Algorithm
from ..job import Job


class ProfileSeries(Algorithm):
    """Maps where the offender of a series most likely lives or works. Search the darkest zone
    first.

    Select the events on the map and tick "Selected features only". Masks, priors and the model's
    settings are under Advanced Parameters.
    """

    NAME = "profile"
    TITLE = "Profile a series"

    def declare(self) -> None:
        models.add_model(self)
        maps.add_ground(self, "residents or dwellings")
        maps.add_map_outputs(self, "Profile")

    def perform(self, job: Job) -> None:
        job.send_events()
        model = models.send_model(job)
        maps.write_map(job, models.surface_sql(model), is_probability=model["kind"] != "rossmo")
