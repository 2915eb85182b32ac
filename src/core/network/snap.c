#include "core/network/snap.h"

#include <float.h>

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/host/sort.h"

enum
{
    FANOUT = 4,
    HILBERT_BITS = 22,
    MAX_SHORTLIST = 256
};

typedef struct
{
    int segment;
    double square; /* of the gap */
    Point foot;
    double along;
} Candidate;

typedef struct
{
    double square;
    int level, index;
} Branch;

/* The segments that may be nearest to some place of a group. */
typedef struct
{
    int segments[MAX_SHORTLIST];
    int count;
} Shortlist;

typedef struct
{
    Point center;
    double radius;
} Disc;

static Box segment_box(const Segment *segment)
{
    return box_with(box_at(segment->ends[0]), segment->ends[1]);
}

static Box box_around(Box a, Box b)
{
    return box_with(box_with(a, (Point){b.left, b.bottom}), (Point){b.right, b.top});
}

static double hilbert_rank(uint32_t x, uint32_t y)
{
    uint64_t rank = 0;

    for (int bit = HILBERT_BITS - 1; bit >= 0; bit--)
    {
        uint32_t right = x >> bit & 1;
        uint32_t up = y >> bit & 1;
        /* A lower quadrant is transposed, and the lower right one mirrored too. */
        uint32_t change = ((x ^ y) ^ -right) & (up - 1);

        rank = rank << 2 | (3 * right ^ up);
        x ^= change;
        y ^= change;
    }
    return (double)rank;
}

static void sort_segments(Edges *cut)
{
    size_t count = (size_t)cut->segment_count;
    Keyed *order = NEW(Keyed, count);
    Box extent = box_empty();

    for (size_t i = 0; i < count; i++)
    {
        extent = box_around(extent, segment_box(&cut->segments[i]));
        host_tick_at(i);
    }

    double side = greater(extent.right - extent.left, extent.top - extent.bottom);
    double scale = ((1 << HILBERT_BITS) - 1) / greater(side, MIN_DISTANCE);

    for (size_t i = 0; i < count; i++)
    {
        Point middle = box_middle(segment_box(&cut->segments[i]));

        order[i] = (Keyed){hilbert_rank((uint32_t)((middle.x - extent.left) * scale),
                                        (uint32_t)((middle.y - extent.bottom) * scale)),
                           i};
        host_tick_at(i);
    }
    sort_keyed(order, count);

    Segment *sorted = NEW(Segment, count);

    for (size_t i = 0; i < count; i++)
    {
        sorted[i] = cut->segments[order[i].index];
        host_tick_at(i);
    }
    host_free(order);
    host_free(cut->segments);
    cut->segments = sorted;
}

SegmentTree segment_tree(Edges *cut)
{
    SegmentTree tree = {.top = -1};
    int below = cut->segment_count;

    sort_segments(cut);
    do
    {
        int level = ++tree.top;

        tree.counts[level] = (below + FANOUT - 1) / FANOUT;
        tree.boxes[level] = NEW(Box, tree.counts[level]);
        for (int i = 0; i < below; i++)
        {
            Box child = level ? tree.boxes[level - 1][i] : segment_box(&cut->segments[i]);
            Box *parent = &tree.boxes[level][i / FANOUT];

            *parent = i % FANOUT ? box_around(*parent, child) : child;
            host_tick_at((size_t)i);
        }
        below = tree.counts[level];
    } while (below > 1);
    return tree;
}

static Point nearest_in_box(Box box, Point point)
{
    return (Point){clamped(point.x, box.left, box.right), clamped(point.y, box.bottom, box.top)};
}

static double square_between(Point a, Point b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

static inline Candidate candidate_on(const Edges *cut, int index, Point place)
{
    const Segment *segment = &cut->segments[index];
    Point start = segment->ends[0];
    Point run = {segment->ends[1].x - start.x, segment->ends[1].y - start.y};
    double reach = (place.x - start.x) * run.x + (place.y - start.y) * run.y;
    double whole = run.x * run.x + run.y * run.y;
    /* An end is taken bit for bit, so that all the segments that meet there tie. */
    Candidate found = {index, 0, segment->ends[reach > 0], segment->along[reach > 0]};

    if (reach > 0 && reach < whole)
    {
        double share = reach / whole;

        /* Rounding must not bring the foot nearer than the box that stands for it. */
        found.foot = nearest_in_box(segment_box(segment),
                                    (Point){start.x + share * run.x, start.y + share * run.y});
        found.along = segment->along[0] + share * (segment->along[1] - segment->along[0]);
    }
    found.square = square_between(place, found.foot);
    return found;
}

/* The western foot wins, then the southern, a junction, and the cheaper street. */
static bool wins_tie(const Edges *cut, const Candidate *a, const Candidate *b)
{
    const Edge *edge_a = &cut->edges[cut->segments[a->segment].edge];
    const Edge *edge_b = &cut->edges[cut->segments[b->segment].edge];
    bool a_at_end = a->along == 0 || a->along == 1;
    bool b_at_end = b->along == 0 || b->along == 1;

    if (a->foot.x != b->foot.x || a->foot.y != b->foot.y)
        return comes_before(a->foot, b->foot);
    if (a_at_end != b_at_end)
        return a_at_end;
    if (edge_a->rate != edge_b->rate)
        return edge_a->rate < edge_b->rate;
    return edge_a->tag != edge_b->tag ? edge_a->tag < edge_b->tag : a->along < b->along;
}

static inline void try_segment(const Edges *cut, int index, Point place, Candidate *best)
{
    Candidate found = candidate_on(cut, index, place);

    if (found.square < best->square ||
        (found.square == best->square && index != best->segment && wins_tie(cut, &found, best)))
        *best = found;
}

static void try_leaf(const Edges *cut, int leaf, Point place, Candidate *best)
{
    for (int i = leaf * FANOUT; i < (leaf + 1) * FANOUT && i < cut->segment_count; i++)
        try_segment(cut, i, place, best);
}

static Spot spot_of(const Edges *cut, Candidate best)
{
    return (Spot){cut->segments[best.segment].edge, best.segment, best.along, sqrt(best.square)};
}

Spot nearest_spot(const SegmentTree *tree, const Edges *cut, Point place, int guess)
{
    Candidate best = candidate_on(cut, guess, place);
    Branch waiting[FANOUT * MAX_TREE_LEVELS];
    int count = 1;

    waiting[0] = (Branch){0, tree->top, 0};
    for (size_t visits = 1; count > 0; visits++)
    {
        Branch branch = waiting[--count];
        int level = branch.level - 1;
        int first = branch.index * FANOUT;

        if (visits % 256 == 0)
            host_tick();
        if (branch.square > best.square)
            continue;
        if (level < 0)
        {
            try_leaf(cut, branch.index, place, &best);
            continue;
        }
        for (int i = first, base = count; i < first + FANOUT && i < tree->counts[level]; i++)
        {
            double square = square_between(place, nearest_in_box(tree->boxes[level][i], place));
            int at = count;

            if (square > best.square)
                continue;
            /* The nearest child goes on top. */
            for (count++; at > base && waiting[at - 1].square < square; at--)
                waiting[at] = waiting[at - 1];
            waiting[at] = (Branch){square, level, i};
        }
    }
    return spot_of(cut, best);
}

static Disc disc_around(const Point *places, int count)
{
    Box box = box_at(places[0]);

    for (int i = 1; i < count; i++)
        box = box_with(box, places[i]);

    Point center = box_middle(box);

    return (Disc){center, sqrt(square_between(center, (Point){box.left, box.top}))};
}

/*
 * If some street is `gap` from the centre, none that is farther than this from the centre is the
 * nearest to any place in the disc. It is squared, and allows for rounding.
 */
static double shortlist_square(Disc disc, double gap)
{
    double reach = gap + 2 * disc.radius;

    reach += 1e-9 * (reach + fabs(disc.center.x) + fabs(disc.center.y));
    return reach * reach;
}

/* Rounds otherwise than candidate_on, but has no branches. */
static inline double square_to_segment(const Segment *segment, Point place)
{
    Point run = {segment->ends[1].x - segment->ends[0].x, segment->ends[1].y - segment->ends[0].y};
    Point off = {place.x - segment->ends[0].x, place.y - segment->ends[0].y};
    double whole = run.x * run.x + run.y * run.y + DBL_MIN;
    double reach = off.x * run.x + off.y * run.y;
    double share = lesser(reach + fabs(reach), 2 * whole) / (2 * whole);

    return square_between(off, (Point){share * run.x, share * run.y});
}

/* Adds the segments under a box of the tree that are near enough. False if the list is full. */
static bool gather_segments(const SegmentTree *tree, const Edges *cut, Branch branch, Point center,
                            Shortlist *list)
{
    int level = branch.level - 1;
    int count = level < 0 ? cut->segment_count : tree->counts[level];

    for (int i = branch.index * FANOUT; i < (branch.index + 1) * FANOUT && i < count; i++)
    {
        if (level < 0)
        {
            if (list->count == MAX_SHORTLIST)
                return false;
            list->segments[list->count] = i;
            list->count += square_to_segment(&cut->segments[i], center) <= branch.square;
        }
        else if (square_between(center, nearest_in_box(tree->boxes[level][i], center)) <=
                     branch.square &&
                 !gather_segments(tree, cut, (Branch){branch.square, level, i}, center, list))
            return false;
    }
    return true;
}

static void shorten_list(const Edges *cut, const Shortlist *list, Disc disc, Shortlist *shorter)
{
    double squares[MAX_SHORTLIST];
    double least = INFINITY;
    int count = 0;

    for (int i = 0; i < list->count; i++)
    {
        squares[i] = square_to_segment(&cut->segments[list->segments[i]], disc.center);
        least = lesser(least, squares[i]);
    }

    double most = shortlist_square(disc, sqrt(least));

    for (int i = 0; i < list->count; i++)
    {
        shorter->segments[count] = list->segments[i];
        count += squares[i] <= most;
    }
    shorter->count = count;
}

/* Gives each quarter of the places a shorter list, down to single places. */
static void snap_to_list(const Edges *cut, const Shortlist *list, const Point *places, int count,
                         Spot *spots)
{
    int quarter = (count + 3) / 4;
    Shortlist shorter = {0};

    for (int first = 0; first < count; first += quarter)
    {
        int size = quarter < count - first ? quarter : count - first;

        shorten_list(cut, list,
                     size > 1 ? disc_around(places + first, size) : (Disc){places[first], 0},
                     &shorter);
        if (size > 1)
        {
            snap_to_list(cut, &shorter, places + first, size, spots + first);
            continue;
        }

        Candidate best = {.square = INFINITY};

        for (int i = 0; i < shorter.count; i++)
            try_segment(cut, shorter.segments[i], places[first], &best);
        spots[first] = spot_of(cut, best);
    }
}

void nearest_spots(const SegmentTree *tree, const Edges *cut, const Point *places, int count,
                   int guess, Spot *spots)
{
    Disc disc = disc_around(places, count);
    Spot middle = nearest_spot(tree, cut, disc.center, guess);
    Branch root = {shortlist_square(disc, middle.gap), tree->top, 0};
    Shortlist list = {.count = 0};

    if (gather_segments(tree, cut, root, disc.center, &list) && list.count > 0)
        snap_to_list(cut, &list, places, count, spots);
    else
        for (int i = 0; i < count; i++)
            spots[i] =
                nearest_spot(tree, cut, places[i], i ? spots[i - 1].segment : middle.segment);
}
