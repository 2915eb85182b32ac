/*
 * The stored form of offender types: the keys "discriminant" and "types" of a calibrated model.
 */
#ifndef GEOPROF_TYPES_JSON_H
#define GEOPROF_TYPES_JSON_H

#include "pg/common/json.h"

#include "core/models/offender_types.h"

/* NULL for a model that has no types. */
const OffenderTypes *offender_types_from_json(const JsonObject *model);

/* A jsonb model, with the two keys added. */
Datum jsonb_with_types(Datum model, const OffenderTypes *types);

#endif
