#include "core/models/field_scores.h"

#include "core/engine/faint_sums.h"
#include "core/engine/surface_arithmetic.h"
#include "core/host/host.h"
#include "core/host/limits.h"

Surface field_surface(Field field, const Map *map, Combine combine, Scale scale)
{
    Range distances = engine_distances(&field, &map->grid);

    for (bool wide = false;; wide = true)
    {
        Field scaled = field;
        Scaling scaling = scale_field(&scaled, combine, scale, distances, wide);
        Surface surface = surface_new(&map->grid, scaling.wide);

        engine_fill(&scaled, &surface);
        surface_keep(&surface, map->inside);

        bool faint = has_faint_sums(&scaled, &scaling, &surface);

        if (faint && scaling.wide && !field.widths)
        {
            field_take_logarithms(&scaled, &surface);
            scaling.logarithms = true;
        }
        host_free((void *)scaled.sources);
        if (scaling.wide || !faint)
        {
            surface_finish(&surface, &scaling);
            return surface;
        }
        surface_free(&surface);
    }
}

void field_log_scores(Field field, const Frame *frame, Combine combine, const Point *places,
                      size_t count, double *log_scores)
{
    /* Scaled for any distance, so that equal places get equal bits whatever others are asked for.
     */
    Scaling scaling = scale_field(&field, combine, SCALE_RAW, (Range){0, MAX_COORDINATE}, true);

    if (count == 1)
        log_scores[0] = engine_at(&field, frame, places[0]);
    else
        engine_at_places(&field, frame, places, count, log_scores);
    for (size_t i = 0; i < count; i++)
    {
        if (combine == COMBINE_SUM)
            log_scores[i] = log_scores[i] < FAINT_WIDE_SUM && !field.widths
                                ? field_log_sum(&field, frame, places[i])
                                : log(log_scores[i]);
        log_scores[i] += scaling.log_gain;
    }
    host_free((void *)field.sources);
}
