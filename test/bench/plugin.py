"""What the QGIS plugin adds to QGIS's own start: from Run until the layers are written."""

from bench.harness import best_time, heading, report
from support import ROOT


def run(db):
    heading("The QGIS plugin (target: under 1,000 ms to profile a selection)")
    try:
        from qgis.core import QgsProcessingFeatureSourceDefinition, QgsProject
    except ImportError:
        print("QGIS is not installed")
        return
    import drawing
    from qgis_plugin import Run, install, save_connection

    db.execute((ROOT / "scripts/demo.sql").read_text())
    db.execute("""CREATE TABLE city AS
                  SELECT id, timestamp '2025-01-01' + random() * interval '365 days' AS occurred,
                         ST_Point(4e5 + 2e4 * random(), 45e5 + 2e4 * random(), 32618) AS geom
                  FROM generate_series(1, 20000) AS id""")
    install()
    save_connection("crime", db)
    incidents = QgsProject.instance().addMapLayer(drawing.vector(db, "incidents"))
    incidents.selectByExpression("series = 7")
    series = {"INPUT": QgsProcessingFeatureSourceDefinition(incidents.id(), True),
              "OCCURRED": "occurred"}

    def profile():
        Run("profile", **series).path("ZONES")

    report("profile 16 selected events, first run", best_time(profile, 1))
    report("profile 16 selected events", best_time(profile))
    report("report on them", best_time(lambda: Run("report", **series).path()))
    city = drawing.vector(db, "city", key="id")
    report("find series among 20,000 incidents",
           best_time(lambda: Run("link", INPUT=city, OCCURRED="occurred").path(), 1))
    QgsProject.instance().clear()
