#include "pg/qgis/qml.h"

#include "lib/stringinfo.h"

#include "core/pictures/palette.h"

/* QGIS's numbers for where a label goes. */
enum
{
    AROUND_THE_POINT = 0,
    LEVEL_INSIDE_THE_POLYGON = 4
};

static void write_option(StringInfo qml, const char *name, const char *value)
{
    appendStringInfo(qml, "<Option type=\"QString\" name=\"%s\" value=\"%s\"/>", name, value);
}

static void write_colour_expression(StringInfo qml, const char *expression)
{
    appendStringInfoString(qml, "<data_defined_properties><Option type=\"Map\">"
                                "<Option type=\"Map\" name=\"properties\">"
                                "<Option type=\"Map\" name=\"fillColor\">"
                                "<Option type=\"bool\" name=\"active\" value=\"true\"/>"
                                "<Option type=\"int\" name=\"type\" value=\"3\"/>");
    write_option(qml, "expression", expression);
    appendStringInfoString(qml, "</Option></Option></Option></data_defined_properties>");
}

static void write_symbol(StringInfo qml, int number, const LegendEntry *entry, DrawnAs drawn_as)
{
    bool marker = drawn_as == DRAWN_AS_MARKERS, cell = drawn_as == DRAWN_AS_CELLS;

    appendStringInfo(qml,
                     "<symbol name=\"%d\" type=\"%s\" alpha=\"1\">"
                     "<layer class=\"%s\" enabled=\"1\"><Option type=\"Map\">",
                     number, marker ? "marker" : "fill", marker ? "SimpleMarker" : "SimpleFill");
    write_option(qml, "color", entry->colour);
    /* A hairline in a cell's own colour closes the seams that smoothing leaves. */
    write_option(qml, "outline_color", cell ? entry->colour : COLOUR_EVENT);
    write_option(qml, "outline_width", marker ? "0.3" : cell ? "0" : "0.15");
    if (marker)
    {
        write_option(qml, "name", entry->shape);
        write_option(qml, "size", entry->millimetres);
    }
    appendStringInfoString(qml, "</Option>");
    if (entry->colour_expression)
        write_colour_expression(qml, entry->colour_expression);
    appendStringInfoString(qml, "</layer></symbol>\n");
}

/* An only entry needs no filter, and gives a plain symbol. */
static void write_legend(StringInfo qml, const LayerStyle *style)
{
    const LegendEntry *legend = style->legend;

    appendStringInfo(qml, "<renderer-v2 type=\"%s\" enableorderby=\"%d\">\n",
                     legend->filter ? "RuleRenderer" : "singleSymbol", style->depth != NULL);
    if (legend->filter)
    {
        appendStringInfoString(qml, "<rules>\n");
        for (int i = 0; legend[i].colour; i++)
            appendStringInfo(qml, "<rule key=\"%d\" symbol=\"%d\" label=\"%s\" filter=\"%s\"/>\n",
                             i, i, legend[i].label, legend[i].filter);
        appendStringInfoString(qml, "</rules>\n");
    }
    appendStringInfoString(qml, "<symbols>\n");
    for (int i = 0; legend[i].colour; i++)
        write_symbol(qml, i, &legend[i], style->drawn_as);
    appendStringInfoString(qml, "</symbols>\n");
    if (style->depth)
        appendStringInfo(qml,
                         "<orderby><orderByClause asc=\"0\" nullsFirst=\"1\">%s</orderByClause>"
                         "</orderby>\n",
                         style->depth);
    appendStringInfoString(qml, "</renderer-v2>\n");
    if (style->drawn_as != DRAWN_AS_MARKERS)
        appendStringInfoString(qml, "<layerOpacity>0.7</layerOpacity>\n");
}

/* Dark text in a white halo reads on every zone. Points' labels win over those of zones. */
static void write_labels(StringInfo qml, const LayerStyle *style)
{
    bool marker = style->drawn_as == DRAWN_AS_MARKERS;

    appendStringInfo(
        qml,
        "<labeling type=\"simple\"><settings>\n"
        "<text-style fieldName=\"%s\" isExpression=\"1\" fontSize=\"9\" fontSizeUnit=\"Point\" "
        "namedStyle=\"Bold\" fontWeight=\"75\" textColor=\"" COLOUR_TEXT "\" textOpacity=\"1\">"
        "<text-buffer bufferDraw=\"1\" bufferSize=\"0.8\" bufferSizeUnits=\"MM\" "
        "bufferColor=\"#ffffff\" bufferOpacity=\"1\"/></text-style>\n"
        "<placement placement=\"%d\" dist=\"%d\" distUnits=\"MM\" priority=\"%d\"/>\n"
        "<rendering drawLabels=\"1\" obstacle=\"%d\"/>\n</settings></labeling>\n",
        style->label, marker ? AROUND_THE_POINT : LEVEL_INSIDE_THE_POLYGON, marker ? 2 : 0,
        marker ? 8 : 3, marker);
}

static void write_ramp(StringInfo qml, const RampStop *stops)
{
    appendStringInfoString(
        qml, "<pipe>\n<rasterrenderer type=\"singlebandpseudocolor\" band=\"1\" opacity=\"0.7\" "
             "classificationMin=\"0\" classificationMax=\"1\">\n<rastershader>\n"
             "<colorrampshader colorRampType=\"INTERPOLATED\" minimumValue=\"0\" "
             "maximumValue=\"1\" clip=\"0\">\n");
    for (const RampStop *stop = stops; stop->score; stop++)
        appendStringInfo(qml, "<item value=\"%s\" label=\"%s\" color=\"%s\" alpha=\"%d\"/>\n",
                         stop->score, stop->score, stop->colour, stop->alpha);
    appendStringInfoString(qml,
                           "</colorrampshader>\n</rastershader>\n</rasterrenderer>\n</pipe>\n");
}

char *style_as_qml(const LayerStyle *style)
{
    StringInfo qml = makeStringInfo();

    /* No DOCTYPE: layer_styles keeps the style in an xml column. */
    appendStringInfo(qml, "<qgis version=\"3.22.0\" styleCategories=\"Symbology%s>\n",
                     style->label ? "|Labeling\" labelsEnabled=\"1\"" : "\"");
    if (style->drawn_as == DRAWN_AS_RAMP)
        write_ramp(qml, style->ramp);
    else
        write_legend(qml, style);
    if (style->label)
        write_labels(qml, style);
    appendStringInfoString(qml, "</qgis>\n");
    return qml->data;
}
