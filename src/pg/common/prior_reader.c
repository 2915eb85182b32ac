#include "pg/common/prior_reader.h"

#include "utils/memutils.h"

#include "core/geometry/region.h"
#include "core/host/host.h"
#include "core/readers/counts.h"
#include "core/readers/masks.h"
#include "core/readers/prior.h"
#include "pg/common/crs.h"
#include "pg/common/geometry.h"
#include "pg/common/raster_reader.h"
#include "pg/common/study_area.h"
#include "pg/common/transform.h"

void weight_by_raster(Surface *surface, Datum prior)
{
    Surface values = surface_from_raster(prior, "prior");

    /* SRID 0 is nowhere on the earth, so nothing can be reprojected to or from it. */
    if (values.grid.frame.srid == 0 || surface->grid.frame.srid == 0)
        require_srid(&surface->grid.frame, values.grid.frame.srid, "prior");

    Surface factors = prior_factors(&values, surface, reproject_points);

    surface_free(&values);
    surface_weight(surface, &factors);
}

static void check_place(const ArrayCursor *places, const Frame *frame)
{
    const Shape *shape = &places->shape;
    Frame own = *frame;

    if (shape->srid != frame->srid && shape->srid != 0 && frame->srid != 0)
    {
        Crs crs = crs_for_srid(shape->srid);

        own = frame_nominal(&crs, (Point){0, 0});
    }
    if (!shape_fits_frame(shape, &own))
        require_coordinates(shape, &own,
                            element_name(places->particulars, places->ordinal, places->name).text);
}

/* False for a place that lies wholly outside the frame's system, and so far from the map. */
static bool move_place(ArrayCursor *places, const Frame *frame)
{
    Shape *shape = &places->shape;
    size_t lost = 0;

    if (shape->srid != frame->srid)
        reproject_points(shape->points, shape->point_count, shape->srid, frame->srid);
    shape->srid = frame->srid;
    for (size_t i = 0; i < shape->point_count; i++)
        lost += isfinite(shape->points[i].x + shape->points[i].y) ? 0U : 1U;
    if (lost > 0 && lost < shape->point_count)
        host_fail(FAULT_DATA, "Leave out the places that are far from the surface.",
                  "part of %s cannot be transformed to SRID %d",
                  element_name(places->particulars, places->ordinal, places->name).text,
                  frame->srid);
    if (lost == 0)
        shape_unwrap(shape, frame);
    return lost == 0;
}

static Shape polygons_of(const Shape *shape)
{
    Shape polygons = {.srid = shape->srid};

    for (const Part *part = shape->parts; part < shape->parts + shape->part_count; part++)
        if (part->kind == PART_SHELL || part->kind == PART_HOLE)
            memcpy(shape_add(&polygons, part->kind, part->count), shape->points + part->first,
                   part->count * sizeof(Point));
    return polygons;
}

/* All but what `counts` keeps is left in `scratch`. */
static void add_place(Counts *counts, ArrayCursor *places, MemoryContext scratch)
{
    double count = cursor_weight(places);
    MemoryContext caller = MemoryContextSwitchTo(scratch);
    const Frame *frame = &counts->grid.frame;

    check_place(places, frame);

    bool moved = move_place(places, frame);
    Shape polygons = polygons_of(&places->shape);
    bool idle = !moved || (polygons.part_count > 0 &&
                           (count == 0 || !counts_reach(counts, shape_extent(&polygons))));

    if (!idle && polygons.part_count > 0)
        mend_polygons(&polygons);

    double area = !idle && polygons.part_count > 0 ? region_of(&polygons, frame).area : 0;

    MemoryContextSwitchTo(caller);
    if (area > 0)
        counts_add_polygons(counts, &polygons, count / area);
    else if (!idle)
        counts_add_points(counts, &places->shape, count);
}

void weight_by_counts(Surface *surface, ArrayCursor *places)
{
    Counts counts = {.grid = surface->grid};
    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "geoprof place", ALLOCSET_DEFAULT_SIZES);

    while (cursor_next(places))
        if (places->shape.part_count > 0)
        {
            add_place(&counts, places, scratch);
            MemoryContextReset(scratch);
        }
    MemoryContextDelete(scratch);

    Surface density = counts_density(&counts);

    surface_weight_by_density(surface, &density);
}
