#include "core/models/bayes_model.h"

/* Parts with fewer numbers take the first of kernel_parameters. */
enum
{
    ONE_SITE_PARAMETERS = 4,
    VERSION_1_PARAMETERS = 6
};

/* The lower limits on `events` and `tails` keep nearly all the probability on a sane map. */
static const Parameter center_parameters[] = {
    {"share", offsetof(CenterModel, share), 0, 1},
    {"events", offsetof(CenterModel, events), 1.5, 100},
    {"tails", offsetof(CenterModel, tails), 1, 10000},
    {"least_scale", offsetof(CenterModel, least_scale), 0.01, 10},
};

static const Parameter cluster_parameters[] = {
    {"share", offsetof(ClusterModel, share), 0, 1},
    {"width", offsetof(ClusterModel, width), 0.05, 30},
    {"sharpness", offsetof(ClusterModel, sharpness), 0.1, 100},
    {"growth", offsetof(ClusterModel, growth), -0.5, 1.25},
    {"pull", offsetof(ClusterModel, pull), 0, 1},
    {"repeats", offsetof(ClusterModel, emphasis.repeats), -1, 2},
    {"crowding", offsetof(ClusterModel, emphasis.crowding), -3, 3},
    {"recency", offsetof(ClusterModel, emphasis.recency), -3, 3},
};

static const Parameter kernel_parameters[MOST_PARAMETERS] = {
    {"width", offsetof(KernelModel, width), 0.005, 10},
    {"tails", offsetof(KernelModel, tails), 1, 30},
    {"wide_share", offsetof(KernelModel, wide_share), 0, 1},
    {"wide_width", offsetof(KernelModel, wide_width), 0.1, 100},
    {"locality", offsetof(KernelModel, locality), 0, 1},
    {"pull", offsetof(KernelModel, pull), 0, 1},
    {"wide_sites", offsetof(KernelModel, wide_sites), 0.01, 100},
    {"drift", offsetof(KernelModel, drift), 0, 1},
    {"repeats", offsetof(KernelModel, emphasis.repeats), -1, 2},
    {"crowding", offsetof(KernelModel, emphasis.crowding), -3, 3},
    {"recency", offsetof(KernelModel, emphasis.recency), -3, 3},
};

#define PART(name, parameters, count)                                                              \
    {                                                                                              \
#name, offsetof(BayesModel, name), parameters, count                                       \
    }
#define WHOLE_PART(name, parameters) PART(name, parameters, sizeof(parameters) / sizeof(Parameter))

const ModelPart cluster_part = WHOLE_PART(cluster, cluster_parameters);
const ModelPart anchor_part = WHOLE_PART(anchor, kernel_parameters);
const ModelPart one_site_part = PART(one_site, kernel_parameters, ONE_SITE_PARAMETERS);
const ModelPart next_event_part = WHOLE_PART(next_event, kernel_parameters);
const ModelPart version_1_parts[3] = {WHOLE_PART(center, center_parameters),
                                      PART(anchor, kernel_parameters, VERSION_1_PARAMETERS),
                                      PART(next_event, kernel_parameters, VERSION_1_PARAMETERS)};

/*
 * It has no scale. `test/bench/run default_model` fits six of the anchor's numbers, and
 * docs/bayes.md says how the default follows. Those for one site are where a calibration starts.
 */
const BayesModel default_model = {
    .version = MODEL_VERSION,
    .usual_spread = 1,
    .cluster = {.share = 0.52,
                .width = 2,
                .sharpness = 4.85,
                .growth = 0.5,
                .emphasis = {.repeats = 0.5, .crowding = -1}},
    .anchor = {.width = 0.36,
               .tails = 2,
               .wide_share = 0.1,
               .wide_width = 4.5,
               .locality = 0.54,
               .wide_sites = 6.3,
               .emphasis = {.repeats = 1, .crowding = 0.445}},
    .one_site = {.width = 0.7, .tails = 3, .wide_share = 0.5, .wide_width = 2.5},
    .next_event = {.width = 0.25,
                   .tails = 1.5,
                   .wide_share = 0.2,
                   .wide_width = 2,
                   .locality = 0.5,
                   .wide_sites = 3,
                   .drift = 0.7,
                   .emphasis = {.repeats = 0.25, .recency = 1}},
};

const BayesModel blank_version_1_model = {
    .version = 1, .anchor.emphasis.repeats = 1, .next_event.emphasis.repeats = 1};
