"""The plugin on layers as analysts hold them: text dates, spreadsheets and shapefiles."""

import csv
import importlib
import re
from datetime import datetime

import pytest

core = pytest.importorskip("qgis.core", reason="QGIS is not installed (Debian: python3-qgis)")
from qgis_plugin import Run, install, save_connection, saved  # noqa: E402

MOMENTS = [datetime(2014, 10, 5, 22, 30), datetime(2014, 11, 25, 0, 5), datetime(1999, 1, 2, 12)]


@pytest.fixture(scope="module")
def dates():
    install()
    return importlib.import_module("geoprof.dates")


@pytest.mark.parametrize("form", [
    "%Y-%m-%dT%H:%M:%S.000Z", "%Y-%m-%d %H:%M-05", "%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M",
    "%-m/%-d/%Y %-I:%M:%S %p", "%d.%m.%Y, %H.%M", "%d-%b-%y %H:%M", "%B %-d, %Y %I:%M%p",
    "%Y%m%d%H%M", "%-d %B %Y %H%M", "%a %d/%m/%Y %H:%M", "%d%b%Y:%H:%M:%S"])
def test_dates_that_read_in_only_one_way(dates, form):
    texts = [moment.strftime(form) for moment in MOMENTS]
    assert dates.read_column([*texts, None], dates.Order.FROM_THE_VALUES) == [*MOMENTS, None]


@pytest.mark.parametrize("texts, position, problem", [
    (["03/03/2014", "05/10/2014"], 1, "more than one date"),
    (["25/10/14"], 0, "more than one date"),
    (["25/10/2014", "26/10/2014", "10/27/2014"], 2, "not a date"),
    (["2014-10-05", "unknown"], 1, "not a date"),
    (["2014-02-30"], 0, "not a date"),
    (["41917"], 0, "not a date"),
    (["2014-10-05 13:00 PM"], 0, "not a date"),
    (["October 2014"], 0, "not a date")])
def test_dates_that_are_not_guessed(dates, texts, position, problem):
    with pytest.raises(dates.DateError, match=problem) as caught:
        dates.read_column(texts, dates.Order.FROM_THE_VALUES)
    assert caught.value.position == position


@pytest.mark.parametrize("order, wanted", [
    ("DAY_FIRST", (2014, 10, 5)), ("MONTH_FIRST", (2014, 5, 10)), ("YEAR_FIRST", (2005, 10, 14))])
def test_a_chosen_order(dates, order, wanted):
    assert dates.read_column(["05/10/14"], dates.Order[order]) == [datetime(*wanted)]


@pytest.fixture(scope="module")
def st_louis(db, real_data, tmp_path_factory):
    """Burglaries as an American spreadsheet saves them, and the same rows in a table."""
    install()
    save_connection("st louis", db)
    db.load_csv("reports", "st_louis.csv")
    db.execute("""CREATE TABLE burglaries AS
                  SELECT id, occurred_at::timestamp AS occurred, description, x, y,
                         CASE WHEN id::int % 97 > 0
                              THEN ST_Point(x::float8, y::float8, 102696) END AS geom
                  FROM reports WHERE crime_code LIKE '05%' AND district IN ('1', '2')""")
    path = tmp_path_factory.mktemp("files") / "burglaries.csv"
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file, delimiter=";")
        writer.writerow(["Case #", "Date Occ.", "Time", "M.O. (%)", "X", "Y", "Series"])
        writer.writerows(
            [row.id, f"{row.occurred:%-m/%-d/%Y}", f"{row.occurred:%H%M}", f" {row.description} ",
             *((row.x, row.y) if row.geom else ("", "")), "old"]
            for row in db.rows("TABLE burglaries"))
    return core.QgsVectorLayer(
        path.as_uri() + "?delimiter=;&xField=X&yField=Y&crs=ESRI:102696", "burglaries",
        "delimitedtext")


@pytest.mark.parametrize("kind", ["csv", "shapefile", "multipoints"])
def test_real_rows_link_as_they_do_in_sql(db, st_louis, tmp_path, kind):
    layer = st_louis
    if kind != "csv":
        layer = saved(st_louis, tmp_path / "burglaries.shp", multi=kind == "multipoints")
    run = Run("link", DATABASE="st louis", INPUT=layer, ID="Case #", OCCURRED="Date Occ.",
              OCCURRED_TIME="Time", TRAITS=["M.O. (%)"])
    wanted = db.rows("""SELECT id::int, series, 'old' AS old FROM geoprof_link(ARRAY(
        SELECT geoprof_event(geom, id, occurred, traits => jsonb_build_object('how', description))
        FROM burglaries))""")
    assert run.rows("Case #", "series", "Series_2") == wanted and any(row.series for row in wanted)
    assert "(0, 0)" in " ".join(run.log.warnings)


def test_an_ambiguous_date_names_its_row(st_louis):
    early = st_louis.materialize(core.QgsFeatureRequest().setFilterExpression(
        "\"Date Occ.\" IN ('10/5/2014', '10/6/2014')"))
    fields = {"DATABASE": "st louis", "INPUT": early, "ID": "Case #", "OCCURRED": "Date Occ."}
    first = next(early.getFeatures())
    assert re.search(f'{first["Case #"]} has "{first["Date Occ."]}".*Order of dates',
                     Run("check", **fields).error)
    assert ("summary",) in Run("check", DATE_ORDER=2, **fields).rows("code")
