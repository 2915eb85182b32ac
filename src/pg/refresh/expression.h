/*
 * The user's `model`: an expression in $1 (geometries), $2 (weights), $3 (series) and $4 (events).
 */
#ifndef GEOPROF_REFRESH_EXPRESSION_H
#define GEOPROF_REFRESH_EXPRESSION_H

#include "pg/refresh/statements.h"

typedef struct
{
    SPIPlanPtr plan;
    bool uses_events; /* it reads $4 */
    bool keeps_order; /* geoprof's functions get the elements where they stand in $1 */
} ModelExpression;

/* `schema` is geoprof's own. Fails unless it is one expression that gives a raster. */
ModelExpression expression_prepare(const char *model, Oid schema, Oid series_type);

/* Rossmo's formula with its defaults, whatever the search_path, and perhaps after geoprof_clean. */
const char *default_expression(Oid schema, bool cleaned);

#endif
