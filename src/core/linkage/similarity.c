#include "core/linkage/similarity.h"

#include "core/geometry/point.h"
#include "core/host/host.h"

double jaccard_similarity(const TraitTable *table, TraitSet one, TraitSet other)
{
    double shared = 0;
    double paths = 0;
    bool compared = false;

    for (; seek_shared(table, &one, &other, true); one.first = next_key(one.first))
    {
        TraitSet ours = below_key(one.first);
        TraitSet theirs = below_key(other.first);

        for (; seek_shared(table, &ours, &theirs, false); ours.first++)
            shared += ours.first->ends && theirs.first->ends;
        paths += one.first->paths + other.first->paths;
        compared = true;
    }
    return compared ? shared / greater(paths - shared, 1) : (double)NAN;
}

void similarity_add(SimilarityMean *mean, const TraitTable *table, TraitSet one, TraitSet other)
{
    double similarity = jaccard_similarity(table, one, other);

    mean->total += isnan(similarity) ? 0 : similarity;
    mean->count += !isnan(similarity);
}

double similarity_mean(SimilarityMean mean)
{
    return mean.count > 0 ? mean.total / mean.count : (double)NAN;
}

/* The length of two paths' shared start over that of the longer. They are under one key. */
static double path_likeness(const TraitNode *nodes, int one, int other)
{
    double longer = greater(nodes[one].depth, nodes[other].depth);

    while (one != other && nodes[one].depth + nodes[other].depth > 0)
    {
        if (nodes[one].depth > nodes[other].depth)
            one = nodes[one].parent;
        else
            other = nodes[other].parent;
    }
    return nodes[one].depth / longer;
}

static double likeness_to_nearest(const TraitTable *table, TraitSet from, TraitSet to)
{
    double total = 0;

    for (const TraitEntry *trait = from.first; trait < from.end; trait++)
    {
        double best = 0;

        for (const TraitEntry *match = to.first; trait->ends && match < to.end; match++)
            if (match->ends)
                best = greater(best, path_likeness(table->nodes, trait->node, match->node));
        total += best;
        host_tick();
    }
    return total;
}

double taxonomic_similarity(const TraitTable *table, TraitSet one, TraitSet other)
{
    double likeness = 0;
    double paths = 0;
    bool compared = false;

    for (; seek_shared(table, &one, &other, true); one.first = next_key(one.first))
    {
        likeness += likeness_to_nearest(table, below_key(one.first), below_key(other.first)) +
                    likeness_to_nearest(table, below_key(other.first), below_key(one.first));
        paths += one.first->paths + other.first->paths;
        compared = true;
    }
    return compared ? likeness / greater(paths, 1) : (double)NAN;
}
