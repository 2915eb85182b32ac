#include "core/readers/ranked_places.h"

#include "core/host/host.h"
#include "core/readers/places.h"

RankedPlace place_on_surface(const Surface *surface, const Shape *place, int ordinal)
{
    const Grid *grid = &surface->grid;
    double score = cell_score(surface, place_best_cell(surface, place));

    return (RankedPlace){ordinal, 0, score,
                         isnan(score) ? place_distance(&grid->frame, grid_extent(grid), place) : 0};
}

/* Appends the hits or the misses to `ordered`, in order, and returns its new length. */
static size_t rank_some(const RankedPlace *places, size_t count, bool misses, Keyed *order,
                        RankedPlace *ordered, size_t done)
{
    size_t chosen = 0;

    for (size_t i = 0; i < count; i++)
    {
        if ((isnan(places[i].score) != 0) == misses)
            order[chosen++] = (Keyed){misses ? places[i].distance : -places[i].score, i};
        host_tick_at(i);
    }
    sort_keyed(order, chosen);
    for (size_t i = 0; i < chosen; i++, done++)
    {
        bool tied = i > 0 && order[i].key == order[i - 1].key;

        ordered[done] = places[order[i].index];
        ordered[done].rank = tied ? ordered[done - 1].rank : (int)done + 1;
        host_tick_at(i);
    }
    return done;
}

void rank_places(RankedPlace *places, size_t count)
{
    Keyed *order = NEW(Keyed, count);
    RankedPlace *ordered = NEW(RankedPlace, count);
    size_t hits = rank_some(places, count, false, order, ordered, 0);

    rank_some(places, count, true, order, ordered, hits);
    host_copy(places, ordered, count * sizeof *ordered);
    host_free(ordered);
    host_free(order);
}

double ranked_gini(Ranking *ranking, const RankedPlace *places, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
    {
        sum += ranking_search(ranking, places[i].score).hit_score;
        host_tick_at(i);
    }
    return count == 0 ? (double)NAN : 1 - 2 * sum / (double)count;
}
