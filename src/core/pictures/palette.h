/*
 * The colours of every picture, and of the QGIS styles.
 */
#ifndef GEOPROF_PALETTE_H
#define GEOPROF_PALETTE_H

/*
 * Zones, best first: steps of the magma colour map, whose lightness rises evenly. Better is darker,
 * so a map reads in grey and to colour-blind eyes.
 */
#define COLOUR_ZONE_1 "#3b0f70"
#define COLOUR_ZONE_2 "#8c2981"
#define COLOUR_ZONE_3 "#de4968"
#define COLOUR_ZONE_4 "#fe9f6d"
#define COLOUR_ZONE_5 "#fde2a3"
#define COLOUR_BEYOND_ZONES "#fffbee"
#define COLOUR_UNSCORED "#e9ecef"

#define COLOUR_EVENT "#16161d"
#define COLOUR_PLACE "#0b5cad"
#define COLOUR_STREET "#8493a3" /* shows on the darkest zone and on the lightest */

#define COLOUR_TEXT "#23272e"
#define COLOUR_QUIET_TEXT "#5a6270"
#define COLOUR_ACCENT COLOUR_ZONE_2
#define COLOUR_BAR "#b4bcc6"
#define COLOUR_RULE "#c9ced6"

#endif
