#include "pg/common/study_area.h"

#include "postgres.h"

#include "utils/builtins.h"

#include "core/host/host.h"
#include "pg/common/geometry.h"
#include "pg/common/postgis.h"

static void dissolve(const Shape *area, Shape *dissolved)
{
    static PostgisFunction as_collection = {.name = "st_forcecollection", .types = {"geometry"}};
    static PostgisFunction make_valid = {.name = "st_makevalid", .types = {"geometry", "text"}};
    static PostgisFunction polygons = {.name = "st_collectionextract",
                                       .types = {"geometry", "int4"}};
    static PostgisFunction unite = {.name = "st_unaryunion", .types = {"geometry", "float8"}};

    /* In a collection each polygon is mended alone; in a multipolygon overlaps would cancel. */
    Datum parts = POSTGIS_CALL(as_collection, geometry_from_shape(area, WKB_MULTIPOLYGON));
    /* GEOS 3.11 can crash if it is cancelled inside its other method, "linework". */
    Datum valid = POSTGIS_CALL(make_valid, parts, CStringGetTextDatum("method=structure"));
    Datum mended = POSTGIS_CALL(polygons, valid, Int32GetDatum(WKB_POLYGON));

    shape_from_geometry(POSTGIS_CALL(unite, mended, Float8GetDatum(-1)), dissolved);
}

void mend_polygons(Shape *polygons)
{
    static PostgisFunction reason = {.name = "st_isvalidreason", .types = {"geometry"}};
    Datum verdict = POSTGIS_CALL(reason, geometry_from_shape(polygons, WKB_MULTIPOLYGON));

    if (strcmp(TextDatumGetCString(verdict), "Valid Geometry") != 0)
        dissolve(polygons, polygons);
}

const Shape *dissolve_area(const Shape *area)
{
    if (!area)
        return NULL;

    Shape *dissolved = NEW_ZEROED(Shape, 1);

    dissolve(area, dissolved);
    if (dissolved->part_count == 0)
        host_fail(FAULT_ARGUMENT, "Give a polygon with some width and height.",
                  "area covers no ground");
    return dissolved;
}
