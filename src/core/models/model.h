/*
 * What every model does: fit a series, plan a map, fill it, score single places and describe
 * itself. A model is one file that defines a ModelKind; every study and picture then works with it.
 *
 *     Fit fit;
 *     if (model_fit(model, events, &fit))
 *     {
 *         Map map = fit_plan_map(&fit, grid_options);
 *         Surface surface = fit_fill(&fit, &map, SCALE_RELATIVE);
 *     }
 */
#ifndef GEOPROF_MODEL_H
#define GEOPROF_MODEL_H

#include "core/geometry/events.h"
#include "core/models/scaling.h"

typedef struct ModelKind ModelKind;

typedef enum
{
    MEANING_PRIORITY,       /* scores only order the search for the anchor */
    MEANING_ANCHOR_DENSITY, /* a raw score is the anchor's probability in a square metre */
    MEANING_NEXT_EVENT_DENSITY
} Meaning;

typedef struct
{
    const ModelKind *kind;
    const void *settings; /* of the kind's own type */
} Model;

/* A model fitted to a series. It borrows the events. */
typedef struct
{
    Model model;
    const Events *events;
    void *state; /* of the kind's own type */
} Fit;

typedef struct
{
    char text[400];
} Description;

/* All but plan_map may be called inside a task. */
struct ModelKind
{
    Meaning meaning;
    bool
        holds_state; /* a part of the series keeps the whole one's state, and is not fitted again */

    /* Sets `fit->state`. False if the series is too thin. */
    bool (*fit)(Fit *fit);

    /* May adjust the state to the cells, as Rossmo's raises a derived b. */
    Map (*plan_map)(Fit *fit, const GridOptions *options);

    /* The map need not be the one that was planned for this fit. */
    Surface (*fill)(const Fit *fit, const Map *map, Scale scale);

    /* The natural logarithms of the raw scores, with no grid. -INFINITY for a score of 0. */
    void (*score)(const Fit *fit, const Point *places, size_t count, double *log_scores);

    /* Plain sentences for a report's section on method, with the numbers in use. */
    Description (*describe)(const Fit *fit);
};

bool model_fit(Model model, const Events *events, Fit *fit);

/* The fit for some of the events of `whole`. False if they are too few. */
bool fit_part(const Fit *whole, const Events *part, Fit *fit);

static inline Map fit_plan_map(Fit *fit, const GridOptions *options)
{
    return fit->model.kind->plan_map(fit, options);
}

static inline Surface fit_fill(const Fit *fit, const Map *map, Scale scale)
{
    return fit->model.kind->fill(fit, map, scale);
}

/* Shares many places out among threads. */
void fit_log_scores(const Fit *fit, const Point *places, size_t count, double *log_scores);

/* The raw score at one place. */
double fit_score_at(const Fit *fit, Point place);

/* Fits, plans and fills in one step. False if the series is too thin. */
bool model_surface(Model model, const Events *events, const GridOptions *options, Scale scale,
                   Surface *surface);

Description description_of(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
