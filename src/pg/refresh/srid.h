/*
 * Tells clients the SRID of the job's tables, for as long as all their series share one. It does so
 * with a check constraint, which PostGIS's geometry_columns reads. A column type would serve too,
 * but changing one rewrites every surface, and any view forbids it.
 */
#ifndef GEOPROF_REFRESH_SRID_H
#define GEOPROF_REFRESH_SRID_H

#include "postgres.h"

typedef struct
{
    Oid table;
    const char *name, *column; /* quoted */
    int srid;                  /* 0 while none is declared */
} SridDeclaration;

SridDeclaration srid_declaration(Oid table, const char *name, const char *column);

/* Call before storing a geometry. Withdraws another SRID, which locks readers out. */
void srid_admit(SridDeclaration *declaration, int srid);

/* Declares the SRID that all rows have. It never waits: a table in use is left for a later run. */
void srid_declare(SridDeclaration *declaration);

#endif
