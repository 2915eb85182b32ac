/*
 * Makes a profile again on other assumptions, and measures how far it moves.
 */
#ifndef GEOPROF_VARIANTS_H
#define GEOPROF_VARIANTS_H

#include "core/studies/jackknife.h"

enum
{
    MAX_VARIANTS = 9
};

typedef enum
{
    VARIANT_BUFFER,  /* Rossmo's b, times the factor */
    VARIANT_SCATTER, /* the mixture's sigma, times the factor */
    VARIANT_ROSSMO,  /* another model, with its default settings */
    VARIANT_BAYES,
    VARIANT_FORECAST
} VariantKind;

typedef struct
{
    VariantKind kind;
    double factor, metres; /* 0 for another model */
    Influence influence;
    double search_area; /* to reach the watched place; NaN if it is off the map */
} Variant;

/* What a variant is compared with. */
typedef struct
{
    const Fit *fit;
    const Map *map;
    Baseline baseline;
    const Point *watched; /* may be NULL */
} VariantStudy;

/* The variants that suit a fit, not yet measured. Returns their number. */
int list_variants(const Fit *fit, Variant variants[MAX_VARIANTS]);

/* A guess at the nanoseconds that measuring it takes. */
double variant_cost(const VariantStudy *study, const Variant *variant);

/* False if that model cannot profile this series. It raises no notice. */
bool measure_variant(const VariantStudy *study, Variant *variant);

#endif
