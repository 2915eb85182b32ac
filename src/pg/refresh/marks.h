/*
 * Tells the job's own tables from any other. Each has a constraint of a fixed name, which a dump
 * preserves.
 */
#ifndef GEOPROF_REFRESH_MARKS_H
#define GEOPROF_REFRESH_MARKS_H

#include "pg/refresh/source.h"

Oid table_owner(Oid table, const char *name);

/*
 * Fails unless the table has the constraint `mark`, which refers to `parent` or else to nothing,
 * and belongs to a role that the caller is a member of.
 */
void require_ours(Oid table, const char *name, const char *mark, Oid parent);

/* The type and collation of the column `series`, as SQL. */
const char *series_column_type(const Source *source);

/* Whether the table's `series` has the source's type and collation. Fails if it has no such column.
 */
bool series_column_fits(Oid table, const char *name, const Source *source);

#endif
