/*
 * Linear and quadratic discriminant analysis. Each class is a normal density, whose covariance is
 * shrunk toward the variances pooled within classes. Ten-fold cross-validation of the log loss
 * picks the form, the shrinkage, and a power of the densities that keeps the probabilities honest.
 */
#ifndef GEOPROF_DISCRIMINANT_H
#define GEOPROF_DISCRIMINANT_H

#include <stdbool.h>

enum
{
    FEATURES = 8,
    MAX_CLASSES = 50
};

typedef struct
{
    double features[FEATURES];
    int label; /* its class, from 0 */
} LabelledCase;

typedef struct
{
    int cases; /* with none, the class has no probability */
    double mean[FEATURES];
    double covariance[FEATURES][FEATURES];
    double root[FEATURES][FEATURES]; /* Cholesky's lower factor */
    double log_height;
} NormalClass;

typedef struct
{
    int count;
    NormalClass *classes;
    bool quadratic;
    double shrinkage, power;
    double low[FEATURES], high[FEATURES]; /* features are kept within the range that was seen */
    double accuracy;                      /* cross-validated */
} Discriminant;

/* The result does not depend on the cases' order. */
Discriminant discriminant_fit(const LabelledCase *cases, int count, int classes);

/* Sets `root` and `log_height`. False unless the covariance is positive definite. */
bool normal_class_prepare(NormalClass *normal);

/* One for each class; they add up to 1. */
void discriminant_probabilities(const Discriminant *discriminant, const double *features,
                                double *probabilities);

#endif
