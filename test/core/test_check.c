#include "harness.h"

#include <stdio.h>
#include <string.h>

#include "core/studies/check.h"

typedef struct
{
    char text[4096]; /* "code:ordinal " for each finding */
    Severity last;
    int errors;
} Log;

static void note(void *context, const Finding *finding)
{
    Log *log = context;
    size_t used = strlen(log->text);

    CHECK(finding->severity >= log->last);
    CHECK(finding->message[strlen(finding->message) - 1] == '.');
    log->last = finding->severity;
    log->errors += finding->severity == SEVERITY_ERROR;
    (void)snprintf(log->text + used, sizeof log->text - used, "%s:%d ", finding->code,
                   finding->ordinal);
}

static RawSeries series_of(const Point *points, int count, int srid)
{
    RawSeries series = {.elements = NEW(Element, count + 2),
                        .element_count = count,
                        .items = NEW(Event, count),
                        .count = count};

    for (int i = 0; i < count; i++)
    {
        series.elements[i] = (Element){ELEMENT_POINTS, srid};
        series.items[i] = (Event){points[i], 1, i + 1, 0};
    }
    return series;
}

static Log check(RawSeries *series, const Crs *crs)
{
    Log log = {0};

    check_series(series, crs, (FindingSink){note, &log});
    return log;
}

TEST_ALLOCATIONS(each_fault_is_found_at_its_element)
{
    Point points[] = {{-71.1, 42.3}, {-71.0, 42.4}, {-71.2, 42.4}, {-71.1, 42.5},
                      {-71.1, 42.4}, {42.3, -71.1}, {0, 0},        {NAN, 1},
                      {10, 10},      {-71.0, 42.4}, {-70.0, 42.4}, {5, 5}};
    Crs crs = lonlat_crs();
    RawSeries series = series_of(points, 12, crs.srid);

    series.elements[11].srid = 3857;
    series.elements[series.element_count++] = (Element){ELEMENT_NULL, 0};
    series.elements[series.element_count++] = (Element){ELEMENT_LINE, crs.srid};
    CHECK(commonest_srid(&series) == crs.srid);

    Log log = check(&series, &crs);

    CHECK_THAT(strcmp(log.text,
                      "mixed_srid:12 not_a_point:14 swapped_axes:6 bad_coordinate:8 stray:9 "
                      "missing:13 failed_geocode:7 far_site:11 repeated_site:10 summary:0 ") == 0,
               "%s", log.text);
}

TEST(no_coordinates_make_the_check_fail)
{
    const double odd[] = {0,   1,    -1,  1 + 1e-15, 1e-300, 1e-90, 90,       -90,
                          180, -180, 360, 1e6,       1e99,   1e300, INFINITY, NAN};

    for (int seed = 0; seed < 3000; seed++)
    {
        Random random = random_stream(seed, 0);
        Crs crs = seed % 2 ? lonlat_crs() : crs_plain();
        int count = random_below(&random, 9);
        int kinds = 1 + random_below(&random, 16);
        Point points[8];

        for (int i = 0; i < count; i++)
            points[i] =
                (Point){odd[random_below(&random, kinds)], odd[random_below(&random, kinds)]};

        RawSeries series = series_of(points, count, crs.srid);
        Log log = check(&series, &crs);

        CHECK(strstr(log.text, "summary:0") != NULL);
    }
}
