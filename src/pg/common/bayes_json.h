/*
 * The stored form of a calibrated model.
 */
#ifndef GEOPROF_BAYES_JSON_H
#define GEOPROF_BAYES_JSON_H

#include "pg/common/json.h"

#include "core/models/bayes_model.h"

BayesModel *bayes_model_from_json(const JsonObject *json);
Datum bayes_model_as_jsonb(BayesModel model);

#endif
