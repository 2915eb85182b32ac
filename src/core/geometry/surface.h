/*
 * A grid of scores: what models make and readers take. NaN marks a cell with no data.
 */
#ifndef GEOPROF_SURFACE_H
#define GEOPROF_SURFACE_H

#include "core/geometry/grid.h"

enum
{
    /* Free bytes before the pixels, so that a raster's header is written without copying them. */
    SURFACE_HEADROOM = 128
};

typedef struct
{
    Grid grid;
    float *narrow; /* exactly one of these two holds the scores */
    double *wide;
    bool complete; /* known to have no NaN, which saves the raster writer a pass */
    void *block;
} Surface;

typedef struct
{
    double low, high;
} Range;

/* The scores are left unset. */
Surface surface_new(const Grid *grid, bool wide);
void surface_free(Surface *surface);

static inline double surface_at(const Surface *surface, size_t cell)
{
    return surface->wide ? surface->wide[cell] : (double)surface->narrow[cell];
}

static inline void surface_set(Surface *surface, size_t cell, double score)
{
    if (surface->wide)
        surface->wide[cell] = score;
    else if (surface->narrow)
        surface->narrow[cell] = (float)score;
}

/* Clears the cells that `inside` does not mark. NULL marks all. */
void surface_keep(Surface *surface, const uint8_t *inside);

/* Changes the pixel type. */
void surface_convert(Surface *surface, bool wide);

#endif
