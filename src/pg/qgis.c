/*
 * geoprof_qgis_style: how QGIS draws each kind of result. Better always means darker or larger, so
 * that a map reads in grey and to colour-blind eyes.
 */
#include "pg/common/function.h"

#include "utils/builtins.h"

#include "core/pictures/palette.h"
#include "pg/common/arguments.h"
#include "pg/qgis/qml.h"

#define WHITE "#ffffff"
#define NOT_MINMAX "name NOT IN ('red', 'yellow', 'green') AND "

#define FILL(text, rule, paint)                                                                    \
    {                                                                                              \
        .label = (text), .filter = (rule), .colour = (paint)                                       \
    }
#define MARKER(text, rule, paint, outline, size)                                                   \
    {                                                                                              \
        .label = (text), .filter = (rule), .colour = (paint), .shape = (outline),                  \
        .millimetres = (size)                                                                      \
    }

static const LegendEntry zones[] = {
    FILL("zone 1: search first", NOT_MINMAX "id = 1", COLOUR_ZONE_1),
    FILL("zone 2", NOT_MINMAX "id = 2", COLOUR_ZONE_2),
    FILL("zone 3", NOT_MINMAX "id = 3", COLOUR_ZONE_3),
    FILL("zone 4", NOT_MINMAX "id = 4", COLOUR_ZONE_4),
    FILL("later zones", NOT_MINMAX "id &gt; 4", COLOUR_ZONE_5),
    /* These three cannot darken in order, but they are far apart in lightness. */
    FILL("red (minmax)", "name = 'red'", "#960018"),
    FILL("yellow (minmax)", "name = 'yellow'", "#ffe23c"),
    FILL("green (minmax)", "name = 'green'", "#1aa06e"),
    {0},
};

static const LegendEntry probabilities[] = {
    FILL("first 25% of the chance", "level &lt;= 0.25", COLOUR_ZONE_1),
    FILL("first 50% of the chance", "level &gt; 0.25 AND level &lt;= 0.5", COLOUR_ZONE_2),
    FILL("first 75% of the chance", "level &gt; 0.5 AND level &lt;= 0.75", COLOUR_ZONE_3),
    FILL("first 90% of the chance", "level &gt; 0.75 AND level &lt;= 0.9", COLOUR_ZONE_4),
    FILL("beyond 90%", "level &gt; 0.9", COLOUR_ZONE_5),
    {0},
};

static const LegendEntry cells[] = {
    FILL("best 1% of the area", "hit_score &lt;= 0.01", COLOUR_ZONE_1),
    FILL("1% to 5%", "hit_score &gt; 0.01 AND hit_score &lt;= 0.05", COLOUR_ZONE_2),
    FILL("5% to 10%", "hit_score &gt; 0.05 AND hit_score &lt;= 0.1", COLOUR_ZONE_3),
    FILL("10% to 25%", "hit_score &gt; 0.1 AND hit_score &lt;= 0.25", COLOUR_ZONE_4),
    FILL("25% to 50%", "hit_score &gt; 0.25 AND hit_score &lt;= 0.5", COLOUR_ZONE_5),
    {0},
};

/* For relative scores, whose best cell is 1. Low scores fade out, to show the map beneath. */
static const RampStop scores[] = {
    {"0", COLOUR_ZONE_5, 0},
    {"0.2", COLOUR_ZONE_5, 255},
    {"0.4", COLOUR_ZONE_4, 255},
    {"0.6", COLOUR_ZONE_3, 255},
    {"0.8", COLOUR_ZONE_2, 255},
    {"1", COLOUR_ZONE_1, 255},
    {0},
};

static const LegendEntry events[] = {MARKER(NULL, NULL, WHITE, "circle", "2.4"), {0}};
static const LegendEntry peak[] = {MARKER(NULL, NULL, WHITE, "star", "5.5"), {0}};

static const LegendEntry addresses[] = {
    MARKER("first 3", "rank &lt;= 3 AND score IS NOT NULL", COLOUR_PLACE, "square", "3.8"),
    MARKER("4 to 10", "rank &gt; 3 AND rank &lt;= 10 AND score IS NOT NULL", COLOUR_PLACE, "square",
           "2.4"),
    MARKER("later", "rank &gt; 10 AND score IS NOT NULL", COLOUR_BAR, "square", "1.6"),
    MARKER("not ranked", "score IS NULL", WHITE, "square", "1.6"),
    {0},
};

static const LegendEntry candidates[] = {
    MARKER("first 3", "rank &lt;= 3", COLOUR_ZONE_1, "diamond", "4.6"),
    MARKER("4 to 10", "rank &gt; 3 AND rank &lt;= 10", COLOUR_ZONE_3, "diamond", "3.6"),
    MARKER("later", "rank &gt; 10", COLOUR_ZONE_5, "diamond", "2.6"),
    {0},
};

/* A series' name picks its hue, so it keeps that from one run to the next. */
static const LegendEntry series[] = {
    {"in a series, a colour for each", "series IS NOT NULL", COLOUR_ACCENT, "circle", "3.2",
     "color_hsv(rand(0, 359, md5(to_string(series))), 75, 90)"},
    MARKER("alone", "series IS NULL", COLOUR_BAR, "circle", "1.2"),
    {0},
};

static const LegendEntry findings[] = {
    MARKER("error", "severity = 'error'", COLOUR_ZONE_2, "triangle", "5"),
    MARKER("warning", "severity = 'warning'", COLOUR_ZONE_4, "triangle", "4"),
    MARKER("info", "severity = 'info'", WHITE, "circle", "2"),
    {0},
};

static const struct
{
    const char *layer;
    LayerStyle style;
} styles[] = {
    {"zones", {DRAWN_AS_ZONES, zones, .label = "name", .depth = "id"}},
    {"probability",
     {DRAWN_AS_ZONES, probabilities, .label = "round(100 * level, 2) || '%'", .depth = "level"}},
    {"grid", {DRAWN_AS_CELLS, .legend = cells}},
    {"surface", {DRAWN_AS_RAMP, .ramp = scores}},
    {"events", {DRAWN_AS_MARKERS, .legend = events}},
    {"peak", {DRAWN_AS_MARKERS, peak, .label = "'peak'"}},
    {"addresses",
     {DRAWN_AS_MARKERS, addresses, .depth = "rank",
      .label = "if(rank &lt;= 10 AND score IS NOT NULL, concat(rank, '. ' || label), NULL)"}},
    {"series", {DRAWN_AS_MARKERS, series, .label = "series", .depth = "series IS NULL"}},
    {"candidates",
     {DRAWN_AS_MARKERS, candidates, .label = "if(rank &lt;= 10, rank, NULL)", .depth = "rank"}},
    {"findings",
     {DRAWN_AS_MARKERS, findings, .depth = "severity = 'info'",
      .label = "if(severity = 'info', NULL, replace(code, '_', ' '))"}},
};

SQL_FUNCTION(geoprof_qgis_style)
{
    const char *layers[lengthof(styles) + 1] = {0};

    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();
    for (size_t i = 0; i < lengthof(styles); i++)
        layers[i] = styles[i].layer;
    PG_RETURN_TEXT_P(
        cstring_to_text(style_as_qml(&styles[arg_word(fcinfo, "layer", layers, 0)].style)));
}
