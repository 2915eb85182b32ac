/*
 * The engine fills a grid with a weighted sum of one curve of distance, each cell well within 1e-5
 * of the exact sum. The bits do not depend on the thread count. It may be called inside a task.
 */
#ifndef GEOPROF_ENGINE_H
#define GEOPROF_ENGINE_H

#include "core/engine/curve.h"
#include "core/geometry/surface.h"

typedef struct
{
    Point at;
    double weight; /* positive */
} FieldSource;

typedef struct
{
    const FieldSource *sources;
    int count;
    Curve curve;
    Metric metric;
    bool logarithms; /* sum weight * log(curve), to within 1e-5 absolute; needs a wide surface */
    const double *widths; /* NULL, or for each source what to divide its distances by */
} Field;

/* Sets every cell of a surface whose cells are square and whose pixel type can hold the sums. */
void engine_fill(const Field *field, Surface *surface);

/* The same sum at one place. */
double engine_at(const Field *field, const Frame *frame, Point place);

/* The same at many places, in vector code. A sum does not depend on the other places. */
void engine_at_places(const Field *field, const Frame *frame, const Point *places, size_t count,
                      double *sums);

/* Bounds on the distance, divided by its width, from any source to any cell's centre. */
Range engine_distances(const Field *field, const Grid *grid);

#endif
