/*
 * Calls PostGIS's SQL functions, found through the extensions' own catalog entries and never
 * through the search_path.
 */
#ifndef GEOPROF_POSTGIS_H
#define GEOPROF_POSTGIS_H

#include "postgres.h"

#if PG_VERSION_NUM >= 160000
#include "varatt.h"
#endif

#include "fmgr.h"

enum
{
    POSTGIS_MAX_ARGUMENTS = 10
};

/*
 * Declare one static for each function, with catalog names and every argument, defaults included:
 *
 *     static PostgisFunction transform = {.name = "st_transform", .types = {"geometry", "int4"}};
 */
typedef struct
{
    const char *name;
    const char *types[POSTGIS_MAX_ARGUMENTS];
    uint64 generation; /* of the catalog when `info` was looked up */
    FmgrInfo info;
} PostgisFunction;

/* Takes one Datum for each type. A cancel, or a NULL result, is raised as an error. */
Datum postgis_call(PostgisFunction *function, const Datum *arguments);

#define POSTGIS_CALL(function, ...) postgis_call(&(function), (const Datum[]){__VA_ARGS__})

Oid postgis_schema(void);

/* Changes whenever PostGIS may have moved or been made anew. Never 0. */
uint64 postgis_generation(void);

/* A built-in type, or one of PostGIS. */
Oid postgis_type(const char *name);

#endif
