from ..algorithm import Algorithm
from ..features import events_sql
from ..job import Job
from ..outputs import write_features


class CheckSeries(Algorithm):
    """Lists what is wrong with a series, such as a failed geocode, a site in the wrong town or a
    mistyped date, and what to do about it.

    Each finding is a point on the event at fault, and a line in the log.
    """

    NAME = "check"
    TITLE = "Check a series"
    LOGGED = 50

    def declare(self) -> None:
        self.add_output("OUTPUT", "Findings")

    def perform(self, job: Job) -> None:
        events = job.send_events()
        findings = job.rows(f"SELECT * FROM geoprof_check({events_sql('events')})")
        for finding in findings[:self.LOGGED]:
            log = job.feedback.pushInfo if finding.severity == "info" else job.feedback.pushWarning
            log(f"{finding.severity}: {finding.message}")
        if len(findings) > self.LOGGED:
            job.feedback.pushInfo(f"{len(findings) - self.LOGGED} more findings are in the layer.")
        write_features(job, "OUTPUT", "findings", events,
                       {"severity": str, "code": str, "message": str}, findings)
