#include "core/linkage/link_model.h"

#include "core/host/host.h"

/* Round numbers near what solved burglaries give. Ranks change little over a factor of two. */
LinkModel default_link_model(const Events *events, int key_count)
{
    LinkModel model = {.links = NAN,
                       .falloffs = {{500, 2, 1e-7}, {3, 1.3, 0.03}},
                       .slopes = {1, 1, 1, NAN},
                       .consistency = NEW(double, FIRST_KEY_HABIT + key_count)};

    Box box = events->usual_extent;
    double span = hypot(box.right - box.left, box.top - box.bottom);
    Falloff *space = &model.falloffs[APART_IN_SPACE];

    /* Without an SRID the unit may be a kilometre, or a degree. */
    if (events->frame.srid == 0 && span > 0)
        space->scale = clamped(span / 10, MIN_FALLOFF_SCALE, space->scale);
    for (int habit = 0; habit < FIRST_KEY_HABIT + key_count; habit++)
        model.consistency[habit] = NAN;
    return model;
}
