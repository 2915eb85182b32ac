/*
 * The null hypothesis with a background: the sites of a series are places of the background, each
 * as likely as its weight.
 *
 * Repeats need care. Some are chance, and those fall on busy places; others are an offender coming
 * back, and fall anywhere. So a run draws as many different places as the series has sites, and the
 * site at the series' nth busiest place moves, with all its events, to the run's nth busiest. That
 * keeps whatever tie there is between a site's weight and its place's.
 *
 * It would leave nothing to chance where most of the background has events, as when cases are
 * counted by district. There each event is drawn on its own.
 */
#ifndef GEOPROF_BACKGROUND_DRAW_H
#define GEOPROF_BACKGROUND_DRAW_H

#include "core/geometry/background.h"
#include "core/geometry/grid.h"
#include "core/geometry/random.h"

typedef struct
{
    const Events *events;
    const Background *background;
    double *weights;     /* of each place, as a share of the largest; 0 outside the area */
    double *cumulative;  /* their running sum */
    double drawn_events; /* how many to draw on their own, or 0 to draw sites */
} BackgroundDraw;

/* With `area`, a map, only the places on it and the series' own are drawn. */
BackgroundDraw background_draw_plan(const Events *events, const Background *background,
                                    const Map *area);

/*
 * If sites are drawn, one event for each, in the sites' order. Otherwise one for each place that
 * got any, with their number as its weight. May be called inside a task.
 */
Events background_draw(const BackgroundDraw *plan, Random *random);

#endif
