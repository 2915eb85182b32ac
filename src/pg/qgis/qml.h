/*
 * Writes layer styles in QML, QGIS's own format. Every text given here must be escaped for XML.
 */
#ifndef GEOPROF_QML_H
#define GEOPROF_QML_H

#include "postgres.h"

/* One entry of a legend. A list of them ends with an empty one. */
typedef struct
{
    const char *label, *filter, *colour;
    const char *shape, *millimetres; /* of a marker */
    const char *colour_expression;   /* for each feature, in place of `colour` */
} LegendEntry;

/* A score and its colour. A list of them ends with an empty one. */
typedef struct
{
    const char *score, *colour;
    int alpha;
} RampStop;

typedef enum
{
    DRAWN_AS_ZONES,
    DRAWN_AS_CELLS,
    DRAWN_AS_MARKERS,
    DRAWN_AS_RAMP
} DrawnAs;

typedef struct
{
    DrawnAs drawn_as;
    const LegendEntry *legend;
    const RampStop *ramp;
    /* Expressions, or NULL: a feature's label, and a number that is least for the one on top. */
    const char *label, *depth;
} LayerStyle;

char *style_as_qml(const LayerStyle *style);

#endif
