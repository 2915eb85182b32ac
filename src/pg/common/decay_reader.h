/*
 * Reads a curve of distance that is written as JSON.
 */
#ifndef GEOPROF_DECAY_READER_H
#define GEOPROF_DECAY_READER_H

#include "pg/common/json.h"

#include "core/engine/curve.h"

extern const char *const decay_words[]; /* by CurveKind */

const Curve *decay_from_json(JsonObject decay);

/* NULL for a missing `decay`. */
const Curve *arg_decay(FunctionCallInfo fcinfo);

#endif
