/*
 * The rows of a streets query, checked and gathered as they are read.
 */
#ifndef GEOPROF_NETWORK_STREETS_H
#define GEOPROF_NETWORK_STREETS_H

#include <stdint.h>

#include "core/geometry/shape.h"

enum
{
    MAX_STREET_VERTICES = 20000000
};

/* A row of the user's query, with pgRouting's meaning. */
typedef struct
{
    int64_t junctions[2]; /* source and target */
    double costs[2];      /* cost and reverse_cost; a negative one closes that direction */
    size_t first, last;   /* in Streets.lines.points; set by streets_add */
} Street;

/* Set the first three members and leave the rest zero. */
typedef struct
{
    Frame frame;
    bool numbered; /* rows name their junctions; otherwise lines join at shared vertices */
    bool costed;   /* rows have costs; otherwise a street costs its length, both ways */
    Shape lines;
    Street *rows;
    size_t count, capacity;
} Streets;

/* The median on each axis of the lines' ends, of which there must be some. */
Point streets_center(const Streets *streets);

/* Adds a row whose coordinates are known to be possible. Points and closed streets are left out. */
void streets_add(Streets *streets, const Shape *shape, Street street);

#endif
