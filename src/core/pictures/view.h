/*
 * From the ground to the page, with shapes kept true, and the one writer of SVG paths.
 * Page coordinates are pixels from the map's upper left corner.
 */
#ifndef GEOPROF_VIEW_H
#define GEOPROF_VIEW_H

#include "core/geometry/grid.h"
#include "core/pictures/markup.h"

enum
{
    MAP_WIDTH = 720,
    DETAIL_BYTES = 660000, /* what a map that stands alone may spend on heat and base map */
    PATH_STEPS = 4         /* paths are in whole quarters of a pixel, which keeps them short */
};

#define PATH_TRANSFORM "transform='scale(.25)'"

typedef struct
{
    Frame frame;
    Point middle; /* of the map, in the frame's flat metres */
    double pixels_a_metre;
    double width, height;
    bool stretched;   /* too much of the earth for true shapes: plain coordinates are drawn */
    Box window;       /* holds all of the grid that shows, in its own coordinates */
    size_t allowance; /* bytes for heat and base map */
} View;

/* Shows the whole grid, and those of `points` that are near it. */
View view_of(const Grid *grid, const Point *points, size_t count);

/* Shows `box` and what lies around it, on a map of this height. */
View view_around(const Grid *grid, Box box, double height);

/* The same ground on a map of another width. */
View view_resized(const View *view, double width);

Point view_point(const View *view, Point point);

/* Whether a page point is on the map. */
bool view_holds(const View *view, Point pixel);

/* Cuts a segment between page points to its part on the map. False if it has none. */
bool view_clip(const View *view, Point *from, Point *to);

/* Adds path data for a ring that lies on the map. */
void path_ring(Markup *path, const View *view, const Point *points, size_t count);

/* The same for a line, cut at the map's edge. It stops once the markup is `limit` bytes long. */
void path_line(Markup *path, const View *view, const Point *points, size_t count, size_t limit);

#endif
