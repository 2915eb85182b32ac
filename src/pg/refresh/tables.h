/*
 * The tables that geoprof_refresh keeps. They are a stored format, version 1: they use only
 * PostgreSQL's and PostGIS's types, and are known by their constraints, which a dump preserves.
 * They are never made again or emptied, so readers need not wait, and grants and views stay.
 */
#ifndef GEOPROF_REFRESH_TABLES_H
#define GEOPROF_REFRESH_TABLES_H

#include "pg/refresh/log.h"
#include "pg/refresh/removal.h"
#include "pg/refresh/srid.h"

typedef struct
{
    const char *profiles, *zones; /* quoted, with their schema */
    SridDeclaration peak_srid, zone_srid;
    NullableDatum model, computed_at;
    SPIPlanPtr store_profile, store_zones;
    Removals removals;
    ChangeLog log;
} Tables;

/*
 * Finds or makes the tables, and waits until no other run has them. Fails on tables that the job
 * did not make, that are another role's, or whose series are of another type.
 */
Tables tables_open(text *target, const Source *source, const Profiler *profiler);

/* Both also write the log. */
void tables_store(Tables *tables, const Series *series, const Outcome *outcome);
void tables_remove(const Tables *tables, const Series *series);

void tables_close(Tables *tables);

#endif
