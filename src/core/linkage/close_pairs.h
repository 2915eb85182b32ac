/*
 * The few strongest links of each incident, found without comparing all pairs.
 */
#ifndef GEOPROF_CLOSE_PAIRS_H
#define GEOPROF_CLOSE_PAIRS_H

#include "core/linkage/pool.h"

enum
{
    LINKS_KEPT = 4,
    NO_LINK = -1
};

typedef struct
{
    int other; /* an incident, or NO_LINK */
    float evidence;
} IncidentLink;

/* LINKS_KEPT for each incident, strongest first, with evidence of at least `threshold`. */
IncidentLink *strongest_links(const Pool *pool, const LinkModel *model, double threshold);

#endif
