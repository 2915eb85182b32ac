/*
 * The numbers that define geoprof_bayes and geoprof_forecast. Users store them, so what each one
 * means must never change. Lengths are in spreads (see standardized_series.h).
 *
 * Both versions are one formula. Version 1 has a centre part and no cluster part, and leaves its
 * kernels' later numbers at values where they do nothing.
 */
#ifndef GEOPROF_BAYES_MODEL_H
#define GEOPROF_BAYES_MODEL_H

#include <stddef.h>

enum
{
    MODEL_VERSION = 2
};

/* The anchor as the centre from which the events scatter. */
typedef struct
{
    double share;       /* of the probability; the kernels have the rest */
    double events;      /* a series is worth at most this many independent events */
    double tails;       /* degrees of freedom of Student's t */
    double least_scale; /* the prior on the typical distance fades below this */
} CenterModel;

/* A site counts as its weight, its crowding and one over its age, each to one of these powers. */
typedef struct
{
    double repeats, crowding, recency;
} Emphasis;

/* The anchor as the heart of the main cluster of sites. */
typedef struct
{
    double share; /* of the probability; the kernels have the rest */
    double width;
    double sharpness; /* the power of the kernel density, less 1, for ten sites */
    double growth;    /* the power of the number of sites by which that grows */
    double pull;      /* as for the kernels */
    Emphasis emphasis;
} ClusterModel;

/* A Student kernel on each site, and a wide one near the middle. */
typedef struct
{
    double width; /* of a site's kernel, where its spacing is one spread */
    double tails;
    double wide_share, wide_width;
    double locality;   /* the power of its spacing by which a site's width grows */
    double pull;       /* how far the series' spread gives way to the usual spread, from 0 to 1 */
    double wide_sites; /* the wide kernel also counts as this many sites */
    double drift;      /* how far it stands from the middle toward the sites' mean, from 0 to 1 */
    Emphasis emphasis;
} KernelModel;

typedef struct
{
    int version;
    int series;           /* that it was calibrated on */
    double usual_spread;  /* metres */
    double usual_journey; /* metres; the spread of one site. 0 if one site cannot be profiled */
    CenterModel center;
    ClusterModel cluster;
    KernelModel anchor, one_site, next_event;
} BayesModel;

typedef struct
{
    const char *name;
    size_t offset;
    double low, high;
} Parameter;

/* One object of the stored model. */
typedef struct
{
    const char *name;
    size_t offset;
    const Parameter *parameters;
    int count;
} ModelPart;

enum
{
    MOST_PARAMETERS = 11 /* in a part */
};

extern const ModelPart cluster_part, anchor_part, one_site_part, next_event_part;
extern const ModelPart version_1_parts[3];

extern const BayesModel default_model;

/* What a stored model of version 1 leaves unsaid. */
extern const BayesModel blank_version_1_model;

/* `part` is one of the three made of kernels. */
static inline const KernelModel *kernel_part(const BayesModel *model, const ModelPart *part)
{
    return (const KernelModel *)(const void *)((const char *)model + part->offset);
}

static inline double *parameter_in(BayesModel *model, const ModelPart *part, int index)
{
    return (double *)(void *)((char *)model + part->offset + part->parameters[index].offset);
}

#endif
