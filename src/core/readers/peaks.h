/*
 * Local maxima: cells that none of their eight neighbours beats. A level top counts once, as its
 * first cell in reading order, and not at all if it is the shoulder of something higher.
 */
#ifndef GEOPROF_PEAKS_H
#define GEOPROF_PEAKS_H

#include "core/readers/cells.h"

/* Best first; each has its cell as `index` and minus its score as `key`. NULL if there is none. */
Keyed *local_peaks(const Surface *surface, size_t *count);

#endif
