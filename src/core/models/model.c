#include "core/models/model.h"

#include <stdarg.h>
#include <stdio.h>

#include "core/host/parallel.h"
#include "core/models/profile.h"

enum
{
    PLACES_A_TASK = 1024
};

typedef struct
{
    const Fit *fit;
    const Point *places;
    size_t count;
    double *log_scores;
} PlaceScoring;

bool model_fit(Model model, const Events *events, Fit *fit)
{
    *fit = (Fit){model, events, NULL};
    return events->count > 0 && model.kind->fit(fit);
}

bool fit_part(const Fit *whole, const Events *part, Fit *fit)
{
    if (!whole->model.kind->holds_state)
        return model_fit(whole->model, part, fit);
    *fit = (Fit){whole->model, part, whole->state};
    return part->count > 0;
}

/* The last task takes the odd places too: one alone may be scored another way, to other bits. */
static void score_some(void *context, int task)
{
    const PlaceScoring *scoring = context;
    size_t first = (size_t)task * PLACES_A_TASK;
    size_t left = scoring->count - first;

    scoring->fit->model.kind->score(scoring->fit, scoring->places + first,
                                    left < 2 * PLACES_A_TASK ? left : PLACES_A_TASK,
                                    scoring->log_scores + first);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the tasks write the scores */
void fit_log_scores(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    PlaceScoring scoring = {fit, places, count, log_scores};

    parallel_for(count < PLACES_A_TASK ? count > 0 : (int)(count / PLACES_A_TASK),
                 3.0 * (double)count * (fit->events->site_count + 10), score_some, &scoring);
}

double fit_score_at(const Fit *fit, Point place)
{
    /* Rossmo's curve is never 0, so there a score too small to hold is an error. */
    Scaling scaling = {.scale = SCALE_RAW, .tails_vanish = !fit_has_rossmo_curve(fit)};

    fit->model.kind->score(fit, &place, 1, &scaling.log_gain);
    return score_finish(1, &scaling);
}

bool model_surface(Model model, const Events *events, const GridOptions *options, Scale scale,
                   Surface *surface)
{
    Fit fit;

    if (!model_fit(model, events, &fit))
        return false;

    Map map = fit_plan_map(&fit, options);

    *surface = fit_fill(&fit, &map, scale);
    host_free((void *)map.inside);
    return true;
}

Description description_of(const char *format, ...)
{
    Description description;
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(description.text, sizeof description.text, format, arguments);
    va_end(arguments);
    return description;
}
