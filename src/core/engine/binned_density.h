/*
 * Gaussian kernel densities on a plane, by binning: the time grows with the points plus the nodes,
 * not with their product. A lattice is as fine as its kernel needs, and is 0 beyond its edge.
 */
#ifndef GEOPROF_BINNED_DENSITY_H
#define GEOPROF_BINNED_DENSITY_H

#include "core/engine/engine.h"

enum
{
    LATTICE_REACH = 5 /* a kernel ends this many nodes from its centre */
};

typedef struct
{
    Point corner; /* node (0, 0), at the lower left */
    double step;
    int columns, rows;
    float *values;
    float taps[LATTICE_REACH + 1]; /* the kernel along one axis, by nodes from its centre */
} Lattice;

/* All 0. The step is raised if the box would need more than about 500 nodes a side. */
Lattice lattice_over(Box box, double step);

/* Weight in a unit of area. There must be a source, and all must lie in `box`. */
Lattice lattice_density(const FieldSource *sources, int count, Box box, double sigma);

/* The part of lattice_at that a source of weight 1 gave to a density, for leaving it out. */
double lattice_part_from(const Lattice *density, Point source, Point place);

/* Adds `factor` times `part` to each node of `sum`. */
void lattice_add(Lattice *sum, const Lattice *part, double factor);

static inline Point lattice_node(const Lattice *lattice, int column, int row)
{
    return (Point){lattice->corner.x + column * lattice->step,
                   lattice->corner.y + row * lattice->step};
}

/* Bilinear. An all-zero Lattice is 0 everywhere. */
static inline double lattice_at(const Lattice *lattice, Point place)
{
    double x = (place.x - lattice->corner.x) / lattice->step;
    double y = (place.y - lattice->corner.y) / lattice->step;

    if (!(x >= 0 && y >= 0 && x < lattice->columns - 1 && y < lattice->rows - 1))
        return 0;

    int column = (int)x;
    int row = (int)y;
    const float *low = lattice->values + (ptrdiff_t)row * lattice->columns + column;
    const float *high = low + lattice->columns;
    float right = (float)(x - column);
    float up = (float)(y - row);

    return (double)((1 - up) * ((1 - right) * low[0] + right * low[1]) +
                    up * ((1 - right) * high[0] + right * high[1]));
}

#endif
