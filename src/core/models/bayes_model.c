#include "core/models/bayes_model.h"

/* The lower limits on `events` and `tails` keep nearly all the probability on a sane map. */
const Parameter center_parameters[] = {
    {"share", offsetof(CenterModel, share), 0, 1},
    {"events", offsetof(CenterModel, events), 1.5, 100},
    {"tails", offsetof(CenterModel, tails), 1, 10000},
    {"least_scale", offsetof(CenterModel, least_scale), 0.01, 10},
    {0},
};

const Parameter kernel_parameters[] = {
    {"width", offsetof(KernelModel, width), 0.005, 10},
    {"locality", offsetof(KernelModel, locality), 0, 1},
    {"tails", offsetof(KernelModel, tails), 1, 30},
    {"wide_share", offsetof(KernelModel, wide_share), 0, 1},
    {"wide_width", offsetof(KernelModel, wide_width), 0.1, 100},
    {"pull", offsetof(KernelModel, pull), 0, 1},
    {0},
};

/* A compromise between everyday trips and simulated series of seven shapes. It has no scale. */
const BayesModel default_model = {
    .usual_spread = 1,
    .center = {.share = 0.3, .events = 8, .tails = 2.5, .least_scale = 0.2},
    .anchor = {.width = 0.45, .locality = 0.7, .tails = 2, .wide_share = 0.35, .wide_width = 2.5},
    .next_event = {.width = 0.7, .locality = 0.7, .tails = 2, .wide_share = 0.4, .wide_width = 1.5},
};
