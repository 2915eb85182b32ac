/*
 * Deletes a series' rows, and hands back what users had put in columns of their own.
 */
#ifndef GEOPROF_REFRESH_REMOVAL_H
#define GEOPROF_REFRESH_REMOVAL_H

#include "pg/refresh/source.h"
#include "pg/refresh/statements.h"

/* Each takes the series as $1, and gives one jsonb, which is NULL if there is nothing to keep. */
typedef struct
{
    SPIPlanPtr zones, series;
} Removals;

/* The caller must have locked both tables, so that they gain no columns. */
Removals removals_prepare(Oid profiles, Oid zones, const Source *source);

NullableDatum removal_run(SPIPlanPtr removal, NullableDatum series);

#endif
