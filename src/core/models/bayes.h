/*
 * Probability surfaces for a series' anchor and for its next event. Each part of a model is a
 * density over the whole plane, so an area only crops the surface and never reshapes it.
 */
#ifndef GEOPROF_BAYES_H
#define GEOPROF_BAYES_H

#include "core/geometry/events.h"
#include "core/geometry/surface.h"
#include "core/models/bayes_model.h"

typedef enum
{
    QUESTION_ANCHOR,
    QUESTION_NEXT_EVENT
} Question;

/* False below two distinct sites. */
bool bayes_surface(const Events *events, const BayesModel *model, Question question,
                   const GridOptions *options, Surface *surface);

#endif
