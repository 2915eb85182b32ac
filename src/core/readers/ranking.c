#include "core/readers/ranking.h"

#include "core/host/host.h"

enum
{
    /* Sorting costs about as much as this many passes. */
    QUESTIONS_BEFORE_INDEX = 200
};

typedef struct
{
    double score;
    double weight; /* of all cells that score at least that */
} RankStep;

struct RankingIndex
{
    double threshold;
    size_t count;
    RankStep steps[]; /* one for each distinct score, best first */
};

Ranking ranking_new(const Surface *surface)
{
    Ranking ranking = {
        .surface = surface, .weights = cell_weights(&surface->grid), .peak = NO_CELL};

    ranking.total = band_weight(surface, &ranking.weights, band_from(-(double)INFINITY));
    return ranking;
}

void ranking_free(Ranking *ranking)
{
    host_free(ranking->index);
    host_free(ranking->weights.rows);
    *ranking = (Ranking){0};
}

/* Adds the weight of the cells that tie with cells[first], and returns the one after them. */
static size_t add_ties(const Ranking *ranking, const Keyed *cells, size_t first, size_t count,
                       double *weight)
{
    size_t end = first;

    for (; end < count && cells[end].key == cells[first].key; end++)
    {
        *weight += row_weight(&ranking->weights, sorted_row(cells[end]));
        host_tick_at(end);
    }
    return end;
}

void ranking_index(Ranking *ranking, double threshold)
{
    if (ranking->index && ranking->index->threshold <= threshold)
        return;

    Runs runs = band_runs(ranking->surface, band_from(threshold));
    size_t count = runs_cells(&runs);
    Keyed *cells = runs_sorted(ranking->surface, &runs);
    RankingIndex *index = host_allocate(1, sizeof *index + count * sizeof(RankStep));
    double weight = 0;

    index->threshold = threshold;
    index->count = 0;
    for (size_t first = 0; first < count;)
    {
        double score = -cells[first].key;

        first = add_ties(ranking, cells, first, count, &weight);
        index->steps[index->count++] = (RankStep){score, weight};
    }
    host_free(cells);
    host_free(runs.items);
    host_free(ranking->index);
    ranking->index = index;
}

double *ranking_hit_scores(const Ranking *ranking, const Runs *runs)
{
    size_t count = runs_cells(runs);
    Keyed *cells = runs_sorted(ranking->surface, runs);
    double *hit_scores = NEW_ZEROED(double, count); /* scattered writes to fresh pages are slow */
    double weight = 0;

    for (size_t i = 0; i < count;)
        for (size_t end = add_ties(ranking, cells, i, count, &weight); i < end; i++)
        {
            hit_scores[sorted_position(cells[i])] = weight / ranking->total;
            host_tick_at(i);
        }
    host_free(cells);
    return hit_scores;
}

static double indexed_weight(const RankingIndex *index, double score)
{
    const RankStep *step = index->steps;

    if (index->count == 0 || step->score < score)
        return 0;
    for (size_t left = index->count; left > 1; left -= left / 2)
        step += step[left / 2].score >= score ? left / 2 : 0;
    return step->weight;
}

SearchEffort ranking_search(Ranking *ranking, double score)
{
    if (isnan(score) || ranking->total == 0)
        return (SearchEffort){1, ranking_area(ranking)};
    if (!(ranking->index && ranking->index->threshold <= score) &&
        ++ranking->questions > QUESTIONS_BEFORE_INDEX)
        ranking_index(ranking, -(double)INFINITY);

    double weight = ranking->index && ranking->index->threshold <= score
                        ? indexed_weight(ranking->index, score)
                        : band_weight(ranking->surface, &ranking->weights, band_from(score));

    return (SearchEffort){weight / ranking->total, weight * ranking->weights.unit_area};
}

size_t ranking_peak(Ranking *ranking)
{
    if (ranking->peak == NO_CELL && ranking->total > 0)
        ranking->peak = surface_peak(ranking->surface);
    return ranking->peak;
}

double surface_hit_score(const Surface *surface, double score)
{
    Ranking ranking = ranking_new(surface);
    double hit_score = ranking_search(&ranking, score).hit_score;

    ranking_free(&ranking);
    return hit_score;
}
