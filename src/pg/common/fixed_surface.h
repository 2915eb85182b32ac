/*
 * Proves, while a query is planned, that a reader's first argument is one value for the whole run
 * of the query. Otherwise a surface that the query itself makes must be compared on every row.
 */
#ifndef GEOPROF_FIXED_SURFACE_H
#define GEOPROF_FIXED_SURFACE_H

#include "postgres.h"

#include "fmgr.h"

/*
 * True for a literal; and, in a function with SUPPORT geoprof_fixed_surface, for a scalar subquery
 * or a column of a one-row subquery that use nothing from the rows around them. It may still be
 * NULL on some rows, as after an outer join.
 */
bool surface_is_fixed(const FmgrInfo *function);

#endif
