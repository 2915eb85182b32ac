/*
 * The core's memory, from the current memory context, and what keeps large blocks of it cheap.
 */
#ifndef GEOPROF_MEMORY_H
#define GEOPROF_MEMORY_H

#include "postgres.h"

void *memory_allocate(size_t bytes);

/* Call before PostGIS makes blocks of this size. memory_allocate does so for its own. */
void keep_memory_warm(size_t bytes);

#endif
