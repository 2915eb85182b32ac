/*
 * geoprof_qgis_style: layer styles in QML, QGIS's own format. Better always means darker, so that
 * a map reads in grey and to colour-blind eyes.
 */
#include "pg/common/function.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

#include "pg/common/arguments.h"

/* Steps of the magma colour map, whose lightness rises evenly. */
#define FIRST "#3b0f70"
#define SECOND "#8c2981"
#define THIRD "#de4968"
#define FOURTH "#fe9f6d"
#define FIFTH "#fde2a3"

#define INK "#1e1e1e"
#define WHITE "#ffffff"

#define NOT_MINMAX "name NOT IN ('red', 'yellow', 'green') AND "

/* One entry of a legend. A list of them ends with an empty one. */
typedef struct
{
    const char *label, *filter, *colour;
} Class;

static const Class zone_classes[] = {
    {"zone 1: search first", NOT_MINMAX "id = 1", FIRST},
    {"zone 2", NOT_MINMAX "id = 2", SECOND},
    {"zone 3", NOT_MINMAX "id = 3", THIRD},
    {"zone 4", NOT_MINMAX "id = 4", FOURTH},
    {"later zones", NOT_MINMAX "id &gt; 4", FIFTH},
    /* These three cannot darken in order, but they are far apart in lightness. */
    {"red (minmax)", "name = 'red'", "#960018"},
    {"yellow (minmax)", "name = 'yellow'", "#ffe23c"},
    {"green (minmax)", "name = 'green'", "#1aa06e"},
    {0},
};

static const Class grid_classes[] = {
    {"best 1% of the area", "hit_score &lt;= 0.01", FIRST},
    {"1% to 5%", "hit_score &gt; 0.01 AND hit_score &lt;= 0.05", SECOND},
    {"5% to 10%", "hit_score &gt; 0.05 AND hit_score &lt;= 0.1", THIRD},
    {"10% to 25%", "hit_score &gt; 0.1 AND hit_score &lt;= 0.25", FOURTH},
    {"25% to 50%", "hit_score &gt; 0.25 AND hit_score &lt;= 0.5", FIFTH},
    {0},
};

static void option(StringInfo qml, const char *name, const char *value)
{
    appendStringInfo(qml, "<Option type=\"QString\" name=\"%s\" value=\"%s\"/>", name, value);
}

static void begin_symbol(StringInfo qml, int number, const char *type, const char *kind,
                         const char *colour)
{
    appendStringInfo(qml,
                     "<symbol name=\"%d\" type=\"%s\" alpha=\"1\">"
                     "<layer class=\"%s\" enabled=\"1\"><Option type=\"Map\">",
                     number, type, kind);
    option(qml, "color", colour);
}

static void end_symbol(StringInfo qml)
{
    appendStringInfoString(qml, "</Option></layer></symbol>\n");
}

/* Worse zones are drawn first, so that nested ones do not hide the best. */
static void write_classes(StringInfo qml, const Class *classes, bool outlined)
{
    appendStringInfo(qml, "<renderer-v2 type=\"RuleRenderer\" enableorderby=\"%d\">\n<rules>\n",
                     outlined);
    for (int i = 0; classes[i].label; i++)
        appendStringInfo(qml, "<rule key=\"%d\" symbol=\"%d\" label=\"%s\" filter=\"%s\"/>\n", i, i,
                         classes[i].label, classes[i].filter);
    appendStringInfoString(qml, "</rules>\n<symbols>\n");
    for (int i = 0; classes[i].label; i++)
    {
        begin_symbol(qml, i, "fill", "SimpleFill", classes[i].colour);
        /* A hairline in a cell's own colour closes the seams that smoothing leaves. */
        option(qml, "outline_color", outlined ? INK : classes[i].colour);
        option(qml, "outline_width", outlined ? "0.15" : "0");
        end_symbol(qml);
    }
    appendStringInfoString(qml, "</symbols>\n");
    if (outlined)
        appendStringInfoString(qml,
                               "<orderby><orderByClause asc=\"0\">id</orderByClause></orderby>\n");
    appendStringInfoString(qml, "</renderer-v2>\n<layerOpacity>0.7</layerOpacity>\n");
}

static void write_marker(StringInfo qml, const char *shape, const char *millimetres)
{
    appendStringInfoString(qml, "<renderer-v2 type=\"singleSymbol\">\n<symbols>\n");
    begin_symbol(qml, 0, "marker", "SimpleMarker", WHITE);
    option(qml, "name", shape);
    option(qml, "size", millimetres);
    option(qml, "outline_color", INK);
    option(qml, "outline_width", "0.4");
    end_symbol(qml);
    appendStringInfoString(qml, "</symbols>\n</renderer-v2>\n");
}

/* For relative scores, whose best cell is 1. Low scores fade out, to show the map beneath. */
static void write_ramp(StringInfo qml)
{
    static const struct
    {
        const char *score, *colour;
        int alpha;
    } stops[] = {{"0", FIFTH, 0},     {"0.2", FIFTH, 255},  {"0.4", FOURTH, 255},
                 {"0.6", THIRD, 255}, {"0.8", SECOND, 255}, {"1", FIRST, 255}};

    appendStringInfoString(
        qml, "<pipe>\n<rasterrenderer type=\"singlebandpseudocolor\" band=\"1\" opacity=\"0.7\" "
             "classificationMin=\"0\" classificationMax=\"1\">\n<rastershader>\n"
             "<colorrampshader colorRampType=\"INTERPOLATED\" minimumValue=\"0\" "
             "maximumValue=\"1\" clip=\"0\">\n");
    for (size_t i = 0; i < lengthof(stops); i++)
        appendStringInfo(qml, "<item value=\"%s\" label=\"%s\" color=\"%s\" alpha=\"%d\"/>\n",
                         stops[i].score, stops[i].score, stops[i].colour, stops[i].alpha);
    appendStringInfoString(qml,
                           "</colorrampshader>\n</rastershader>\n</rasterrenderer>\n</pipe>\n");
}

SQL_FUNCTION(geoprof_qgis_style)
{
    enum
    {
        ZONES,
        GRID,
        SURFACE,
        EVENTS,
        PEAK
    };
    static const char *const layers[] = {"zones", "grid", "surface", "events", "peak", NULL};

    if (PG_ARGISNULL(0))
        PG_RETURN_NULL();

    int layer = arg_word(fcinfo, "layer", layers, ZONES);
    StringInfo qml = makeStringInfo();

    /* No DOCTYPE: layer_styles keeps the style in an xml column. */
    appendStringInfoString(qml, "<qgis version=\"3.22.0\" styleCategories=\"Symbology\">\n");
    if (layer == ZONES)
        write_classes(qml, zone_classes, true);
    else if (layer == GRID)
        write_classes(qml, grid_classes, false);
    else if (layer == SURFACE)
        write_ramp(qml);
    else if (layer == EVENTS)
        write_marker(qml, "circle", "2.4");
    else
        write_marker(qml, "star", "5.5");
    appendStringInfoString(qml, "</qgis>\n");
    PG_RETURN_TEXT_P(cstring_to_text(qml->data));
}
