/*
 * Opens the definition of a function that SQL calls. Nothing else in the library is exported.
 */
#ifndef GEOPROF_FUNCTION_H
#define GEOPROF_FUNCTION_H

#include "postgres.h"

#include "fmgr.h"

#define SQL_FUNCTION(name)                                                                         \
    _Pragma("GCC visibility push(default)") PG_FUNCTION_INFO_V1(name);                             \
    _Pragma("GCC visibility pop") Datum name(PG_FUNCTION_ARGS)

#endif
