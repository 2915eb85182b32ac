/*
 * The numbers that define geoprof_bayes and geoprof_forecast. Users store them, so what each one
 * means under a given version must never change. Lengths are in spreads (see
 * standardized_series.h).
 */
#ifndef GEOPROF_BAYES_MODEL_H
#define GEOPROF_BAYES_MODEL_H

#include <stddef.h>

enum
{
    MODEL_VERSION = 1
};

/* The anchor as the centre from which the events scatter. */
typedef struct
{
    double share;       /* of the probability; the kernels have the rest */
    double events;      /* a series is worth at most this many independent events */
    double tails;       /* degrees of freedom of Student's t */
    double least_scale; /* the prior on the typical distance fades below this */
} CenterModel;

/* A Student kernel on each site, and a wide one on the centre. */
typedef struct
{
    double width;    /* of a site's kernel, where its spacing is one spread */
    double locality; /* the power of its spacing by which that width grows */
    double tails;
    double wide_share, wide_width;
    double pull; /* how far the series' spread gives way to the usual spread, from 0 to 1 */
} KernelModel;

typedef struct
{
    int series;          /* that it was calibrated on */
    double usual_spread; /* metres */
    CenterModel center;
    KernelModel anchor, next_event;
} BayesModel;

typedef struct
{
    const char *name; /* NULL ends a list */
    size_t offset;
    double low, high;
} Parameter;

extern const Parameter center_parameters[];
extern const Parameter kernel_parameters[];
extern const BayesModel default_model;

/* `part` is a CenterModel or a KernelModel. */
static inline double *parameter_in(void *part, const Parameter *parameter)
{
    return (double *)(void *)((char *)part + parameter->offset);
}

#endif
