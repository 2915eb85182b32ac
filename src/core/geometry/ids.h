/*
 * Which elements of an array share an id.
 */
#ifndef GEOPROF_IDS_H
#define GEOPROF_IDS_H

#include "core/geometry/particulars.h"

/* For each element, the index of the first with its id: its own, if it has none or is the first. */
int *first_with_id(const Particulars *all, int count);

#endif
