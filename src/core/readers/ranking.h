/*
 * The order of search: how much of a surface scores at least as high as a given score.
 * Cells count by their true area, and ties count against the profile. All of it may be called
 * inside a task.
 */
#ifndef GEOPROF_RANKING_H
#define GEOPROF_RANKING_H

#include "core/readers/cells.h"

typedef struct RankingIndex RankingIndex;

/* Borrows its surface, which must stay where and as it is. */
typedef struct
{
    const Surface *surface;
    CellWeights weights;
    double total; /* the weight of all cells with data; 0 if there is none */
    size_t peak;  /* NO_CELL until ranking_peak has found it */
    int questions;
    RankingIndex *index;
} Ranking;

typedef struct
{
    double hit_score;   /* the share of the area that scores at least as high */
    double search_area; /* the same in square metres */
} SearchEffort;

/* Sorts nothing. */
Ranking ranking_new(const Surface *surface);
void ranking_free(Ranking *ranking);

/*
 * NaN, the score of a miss, takes the whole area. The first few questions cost one vector pass
 * each; then the cells are indexed, which changes no bit of any answer. So a task must not ask a
 * ranking that it did not make.
 */
SearchEffort ranking_search(Ranking *ranking, double score);

/* Indexes the cells that score at least `threshold` now, for a caller with many questions. */
void ranking_index(Ranking *ranking, double threshold);

/* The hit scores of the cells of `runs`, in their order. The runs must be all from some score up.
 */
double *ranking_hit_scores(const Ranking *ranking, const Runs *runs);

/* surface_peak, found once. */
size_t ranking_peak(Ranking *ranking);

/* Square metres with data. */
static inline double ranking_area(const Ranking *ranking)
{
    return ranking->total * ranking->weights.unit_area;
}

/* The hit score for one score, with no ranking to keep. */
double surface_hit_score(const Surface *surface, double score);

#endif
