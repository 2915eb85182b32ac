/*
 * Vector scans of a stretch of a surface's cells, for the readers. They do not tick, so a caller
 * hands them a few rows at a time. A cell with no data is in no range and adds to no sum.
 */
#ifndef GEOPROF_CELL_SCANS_H
#define GEOPROF_CELL_SCANS_H

#include "core/geometry/surface.h"

typedef struct
{
    const Surface *surface;
    size_t first, count;
} Stretch;

/* For each cell, whether low <= score < high. */
void scan_mark(Stretch stretch, Range range, uint8_t *marks);

/* How many cells would be marked. */
size_t scan_count(Stretch stretch, Range range);

/* The sum of score * factor. */
double scan_sum(Stretch stretch, double factor);

/*
 * For each cell, (top - ordered_bits(score)) >> shift, but at most `last`. A cell with no data gets
 * last + 1.
 */
void scan_buckets(Stretch stretch, uint64_t top, int shift, uint32_t last, uint32_t *buckets);

/* Copies pixels of the surface's own type, with NaN for `nodata`. False if any is infinite. */
bool scan_load(Stretch stretch, const uint8_t *pixels, double nodata);

#endif
