/*
 * Types of offender: a discriminant that tells them apart by their series' statistics, and the
 * Bayes model's settings for each.
 */
#ifndef GEOPROF_OFFENDER_TYPES_H
#define GEOPROF_OFFENDER_TYPES_H

#include "core/models/calibration.h"
#include "core/models/discriminant.h"
#include "core/models/model.h"

enum
{
    MAX_SPELLINGS = 16
};

typedef struct
{
    const char *name;
    int single_sites; /* solved series of one site, which the discriminant does not see */
    const BayesModel *settings;
} OffenderType;

/* The discriminant's classes are the types, in the same order. */
typedef struct
{
    int count;
    OffenderType *items;
    Discriminant discriminant;
} OffenderTypes;

/* As the user wrote it, and without letter case. A NULL key is an unknown type. */
typedef struct
{
    const char *spelling, *key;
} TypeLabel;

typedef struct
{
    const char *key;
    const char *spellings[MAX_SPELLINGS];
    int uses[MAX_SPELLINGS];
    int single_sites;
    Casebook casebook;
} TypeCases;

/* All zero is empty. */
typedef struct
{
    TypeCases *types;
    int type_count;
    LabelledCase *cases;
    size_t count, capacity;
} TypedCasebook;

/* Passes over an unknown type. Keeps nothing of `events` or `label`. */
void typed_casebook_add(TypedCasebook *casebook, const Events *events, Point anchor,
                        TypeLabel label);

/* A type with few series stays near `pooled`. The types come in the order of their keys. */
OffenderTypes calibrate_types(const TypedCasebook *casebook, const BayesModel *pooled);

/* One for each type. May be called inside a task. */
void type_probabilities(const OffenderTypes *types, const Events *events, double *probabilities);

/* The types' densities for the anchor, mixed by their probabilities. Borrows the types. */
Model typed_model(const OffenderTypes *types);

/* NULL for any other kind of model. */
const OffenderTypes *model_types(Model model);

/* How many solved series had a type. */
int typed_series(const OffenderTypes *types);

#endif
