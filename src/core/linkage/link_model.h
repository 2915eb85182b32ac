/*
 * What linked crimes look like. Users store these numbers, so what each means under a given version
 * must never change. What is usual for unlinked crimes is not here: it comes from the pool.
 */
#ifndef GEOPROF_LINK_MODEL_H
#define GEOPROF_LINK_MODEL_H

#include "core/geometry/events.h"

enum
{
    LINK_MODEL_VERSION = 1
};

/* The bounds of a model's numbers, within which evidence stays finite. */
#define MIN_FALLOFF_SCALE 1e-9
#define MAX_FALLOFF_SCALE 1e12
#define MIN_FALLOFF_EXPONENT 0.1
#define MAX_FALLOFF_EXPONENT 12
#define MAX_CLUE_SLOPE 3
#define MAX_LINK_OFFSET 20
#define MAX_CONSISTENCY 0.99

/* The two ways in which crimes lie apart, in metres and in days. */
typedef enum
{
    APART_IN_SPACE,
    APART_IN_TIME,
    SEPARATIONS
} Separation;

/* The parts of the evidence, which add up. The first are the separations. */
typedef enum
{
    CLUE_DISTANCE,
    CLUE_DAYS,
    CLUE_CYCLES,
    CLUE_TRAITS,
    CLUES
} Clue;

/* A habit is a time of day, a time of week, or the traits under one top-level key. */
enum
{
    HABIT_HOUR,
    HABIT_WEEKDAY,
    CYCLES,
    FIRST_KEY_HABIT = CYCLES
};

/* How the chance of a link falls with a separation: a power law, and a faint, far wider one. */
typedef struct
{
    double scale, exponent, tail;
} Falloff;

typedef struct
{
    int crimes, series; /* that it was calibrated on; 0 for none */
    double links;       /* the mean number of other crimes in a crime's series */
    Falloff falloffs[SEPARATIONS];
    double offset;        /* added to all evidence */
    double slopes[CLUES]; /* what each clue is multiplied by */
    /* By habit: the chance that an offender repeats it, and does not draw anew from the pool. */
    double *consistency;
} LinkModel;

/* 1 or a little more at no separation. */
static inline double falloff_at(const Falloff *falloff, double separation)
{
    const double tail_scales = 120;
    double scales = separation / falloff->scale;
    double wide = 1 + scales / tail_scales;

    return (double)powf((float)(1 + (scales < 1e30 ? scales : 1e30)), (float)-falloff->exponent) +
           falloff->tail / (wide * wide) + 1e-30;
}

/* A model that is not calibrated. What is NaN in a model is learnt from the pool. */
LinkModel default_link_model(const Events *events, int key_count);

#endif
