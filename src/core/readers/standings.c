#include "core/readers/standings.h"

#include "core/host/host.h"
#include "core/readers/places.h"

Standing place_standing(const Surface *surface, const Shape *place, int ordinal)
{
    const Grid *grid = &surface->grid;
    double score = cell_score(surface, place_best_cell(surface, place));

    return (Standing){ordinal, 0, score,
                      isnan(score) ? place_distance(&grid->frame, grid_extent(grid), place) : 0};
}

/* Appends the hits or the misses to `ranked`, in order, and returns its new length. */
static size_t rank_some(const Standing *standings, size_t count, bool misses, Keyed *order,
                        Standing *ranked, size_t done)
{
    size_t chosen = 0;

    for (size_t i = 0; i < count; i++)
    {
        if ((isnan(standings[i].score) != 0) == misses)
            order[chosen++] = (Keyed){misses ? standings[i].distance : -standings[i].score, i};
        host_tick_at(i);
    }
    sort_keyed(order, chosen);
    for (size_t i = 0; i < chosen; i++, done++)
    {
        bool tied = i > 0 && order[i].key == order[i - 1].key;

        ranked[done] = standings[order[i].index];
        ranked[done].rank = tied ? ranked[done - 1].rank : (int)done + 1;
        host_tick_at(i);
    }
    return done;
}

void rank_standings(Standing *standings, size_t count)
{
    Keyed *order = NEW(Keyed, count);
    Standing *ranked = NEW(Standing, count);
    size_t hits = rank_some(standings, count, false, order, ranked, 0);

    rank_some(standings, count, true, order, ranked, hits);
    host_copy(standings, ranked, count * sizeof *ranked);
    host_free(ranked);
    host_free(order);
}

double standings_gini(Ranking *ranking, const Standing *standings, size_t count)
{
    double sum = 0;

    for (size_t i = 0; i < count; i++)
    {
        sum += ranking_search(ranking, standings[i].score).hit_score;
        host_tick_at(i);
    }
    return count == 0 ? (double)NAN : 1 - 2 * sum / (double)count;
}
