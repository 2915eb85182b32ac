/*
 * The stored form of a link model.
 */
#ifndef GEOPROF_LINK_JSON_H
#define GEOPROF_LINK_JSON_H

#include "pg/common/json.h"

#include "core/linkage/link_model.h"
#include "core/linkage/traits.h"

/*
 * Overwrites a default model with the argument `model`, if there is one. The model has a
 * consistency for each key of `traits`.
 */
void arg_link_model(FunctionCallInfo fcinfo, const TraitTable *traits, LinkModel *model);

Datum link_model_as_jsonb(const LinkModel *model, const TraitTable *traits);

#endif
