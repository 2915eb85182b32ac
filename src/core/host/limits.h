/*
 * The limits that every function shares. Input past one is refused before any large allocation.
 */
#ifndef GEOPROF_LIMITS_H
#define GEOPROF_LIMITS_H

enum
{
    MAX_EVENTS = 10000000,
    MAX_CELLS = 64000000,
    MAX_SIDE = 65535, /* a PostGIS raster's sides are 16-bit */
    MAX_ROWS = 64000000
};

/* Larger coordinates and distances are no places, and their squares near the end of a double. */
#define MAX_COORDINATE 1e100
#define MIN_DISTANCE 1e-100

#endif
