/*
 * The heat map: cells shaded by hit score, with the usual zones outlined. Better is darker, so that
 * it reads in grey and to colour-blind eyes.
 */
#ifndef GEOPROF_HEAT_H
#define GEOPROF_HEAT_H

#include "core/geometry/surface.h"
#include "core/pictures/view.h"

enum
{
    SHADES = 6,
    OUTLINED_SHADES = 4 /* the default zones of the area rule */
};

typedef struct
{
    double level; /* the highest hit score of the shade */
    const char *colour;
} Shade;

extern const Shade heat_shades[SHADES];

/*
 * The least score of each shade; false if there is no data. These are the zones of the area rule,
 * less the ties that swell one, so that a plain of equal scores looks cold.
 */
bool shade_thresholds(const Surface *surface, double thresholds[SHADES]);

/* Draws nothing for a surface with no data. True if it had to leave out detail that would show. */
bool draw_heat(Markup *svg, const View *view, const Surface *surface);

/* Around the piece of the best `level` of the area that holds the best cell, which must exist. */
Box heat_core(const Surface *surface, double level);

/* Whether ties make a zone so much larger than its level that the map does not shade them. */
bool zone_is_swollen(double share, double level);

#endif
