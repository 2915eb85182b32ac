/*
 * The core's memory, from the current memory context, and what keeps large blocks of it cheap.
 */
#ifndef GEOPROF_MEMORY_H
#define GEOPROF_MEMORY_H

#include "postgres.h"

void *memory_allocate(size_t bytes);

/* Call before a raster of this size goes to or comes from PostGIS. */
void keep_memory_warm(size_t bytes);

#endif
