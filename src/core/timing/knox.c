/*
 * The pairs that are close in space are found once. Each run then only deals the times out anew and
 * counts the gaps of those pairs. The expected counts need no runs: under a random deal, every pair
 * is as likely as any other to get a short gap.
 */
#include "core/timing/knox.h"

#include <stdatomic.h>

#include "core/geometry/random.h"
#include "core/host/limits.h"
#include "core/host/parallel.h"
#include "core/host/sort.h"
#include "core/timing/time_gaps.h"

#define MAX_STEPS 1e13

/* Dealing an event its time costs about as much as this many listed pairs. */
#define STEPS_A_DEALT_TIME 20.0

typedef struct
{
    ExactWindow *windows; /* by event, as observed */
    int count;
    bool plain; /* a gap is always the difference of two starts */
    BandedPairs pairs;
    int distance_bands;
    BandEdges gaps; /* in microseconds */
    int runs;
    int64_t seed;
    KnoxCell *cells;
    atomic_int *reached; /* by cell: the runs with at least the observed pairs */
} KnoxTest;

static int repeats_of(const DatedEvents *dated, int index)
{
    const Event *event = dated->items[index].event;

    if (event->weight != floor(event->weight))
        host_fail(FAULT_ARGUMENT,
                  "Here a weight is a number of events. Leave the weights out, or round them.",
                  "the weight of %s is not a whole number",
                  event_name(dated->events, event->ordinal).text);
    return (int)lesser(event->weight, MAX_EVENTS + 1);
}

/* Numbers the events by place and then by time, so that the input's order is forgotten. */
static Point *number_events(const DatedEvents *dated, KnoxTest *test)
{
    Keyed *order = NEW(Keyed, dated->count);

    for (int i = 0; i < dated->count; i++)
    {
        order[i].index = (size_t)i;
        if ((test->count += repeats_of(dated, i)) > MAX_EVENTS)
            host_fail(FAULT_LIMIT, "Here a weight is a number of events.",
                      "the weights add up to more than the limit of 10 million events");
        host_tick_at((size_t)i);
    }
    for (int field = 0; field < 4; field++)
    {
        for (int i = 0; i < dated->count; i++)
        {
            const DatedEvent *item = &dated->items[order[i].index];
            double fields[] = {item->window.end, item->window.start, item->event->at.y,
                               item->event->at.x};

            order[i].key = fields[field];
            host_tick_at((size_t)i);
        }
        sort_keyed(order, (size_t)dated->count);
    }

    Point *places = NEW(Point, test->count);
    bool whole_days = dated->items[0].window.whole_days;

    test->windows = NEW(ExactWindow, test->count);
    for (int i = 0, event = 0; i < dated->count; i++)
    {
        const DatedEvent *item = &dated->items[order[i].index];
        TimeWindow window = item->window;

        test->plain &= window.start == window.end && window.whole_days == whole_days;
        for (int left = (int)item->event->weight; left > 0; left--, event++)
        {
            places[event] = item->event->at;
            test->windows[event] =
                (ExactWindow){microseconds_of(window.start), microseconds_of(window_close(window)),
                              window.whole_days ? MICROSECONDS_A_DAY : 0};
            host_tick_at((size_t)event);
        }
    }
    host_free(order);
    return places;
}

/* Adds the pairs of the crowded sites to one deal's counts. */
static void count_crowds(const KnoxTest *test, const ExactWindow *dealt, int deal,
                         DealtTimes *within)
{
    size_t done[MAX_BANDS] = {0};

    for (int site = 0; site < test->pairs.sites; site++)
    {
        if (site_size(&test->pairs, site) < CROWDED)
            continue;

        SortedWindows crowd =
            sorted_windows(dealt + test->pairs.starts[site], site_size(&test->pairs, site));

        for (int gap = 0; gap < test->gaps.count; gap++)
            within[gap][deal] += count_sorted_gaps(&crowd, &crowd, test->gaps.edges[gap]);
        for (int band = 0; band < test->distance_bands; band++)
        {
            const EventPairs *near = &test->pairs.bands[band].by_crowd;
            int count = 0;

            while (done[band] + (size_t)count < near->count &&
                   near->items[done[band] + (size_t)count].one == site)
                count++;

            ExactWindow *windows = NEW(ExactWindow, count);

            for (int i = 0; i < count; i++)
                windows[i] = dealt[near->items[done[band]++].other];

            SortedWindows others = sorted_windows(windows, count);

            for (int gap = 0; count > 0 && gap < test->gaps.count; gap++)
                within[band * test->gaps.count + gap][deal] +=
                    count_sorted_gaps(&crowd, &others, test->gaps.edges[gap]);
            sorted_windows_free(&others);
            host_free(windows);
        }
        sorted_windows_free(&crowd);
        host_tick();
    }
}

/* Fisher and Yates's shuffle, as it copies. */
static void deal_times(const KnoxTest *test, int run, ExactWindow *dealt)
{
    Random random = random_stream(test->seed, (uint64_t)run);

    for (int i = 0; i < test->count; i++)
    {
        int other = random_below(&random, i + 1);

        dealt[i] = other == i ? test->windows[i] : dealt[other];
        dealt[other] = test->windows[i];
        host_tick_at((size_t)i);
    }
}

/* The pairs in each cell for the runs from `first` on, or with a `first` of -1 as observed. */
static DealtTimes *count_cells(const KnoxTest *test, int first)
{
    int cells = test->distance_bands * test->gaps.count;
    DealtTimes *within = NEW_ZEROED(DealtTimes, cells);
    ExactWindow *shuffled = NEW(ExactWindow, test->count);
    const ExactWindow *dealt = first < 0 ? test->windows : shuffled;
    Deals deals = {NEW(DealtTimes, test->count), test->plain ? NULL : NEW(DealtTimes, test->count),
                   test->plain ? NULL : NEW(DealtTimes, test->count)};

    for (int deal = 0; deal < DEALS; deal++)
    {
        if (first >= 0)
            deal_times(test, first + deal, shuffled);
        for (int i = 0; i < test->count; i++)
        {
            deals.starts[i][deal] = dealt[i].start;
            host_tick_at((size_t)i);
            if (!deals.closes || !deals.slacks)
                continue;
            deals.closes[i][deal] = dealt[i].close;
            deals.slacks[i][deal] = dealt[i].slack;
        }
        count_crowds(test, dealt, deal, within);
    }
    for (int band = 0; band < test->distance_bands; band++)
        count_listed_gaps(&deals, &test->pairs.bands[band].listed, test->gaps,
                          within + band * test->gaps.count);
    for (int cell = cells - 1; cell > 0; cell--)
        for (int deal = 0; deal < DEALS && cell % test->gaps.count > 0; deal++)
            within[cell][deal] -= within[cell - 1][deal];
    return within;
}

static void observe(void *context, int task)
{
    const KnoxTest *test = context;
    DealtTimes *counts = count_cells(test, -1);

    (void)task;
    for (int cell = 0; cell < test->distance_bands * test->gaps.count; cell++)
        test->cells[cell].observed = counts[cell][0];
}

/* Counts only after its last allocation, so a task that is run again never counts twice. */
static void run_deals(void *context, int task)
{
    const KnoxTest *test = context;
    DealtTimes *counts = count_cells(test, task * DEALS);

    for (int cell = 0; cell < test->distance_bands * test->gaps.count; cell++)
        for (int deal = 0; deal < DEALS && task * DEALS + deal < test->runs; deal++)
            atomic_fetch_add(&test->reached[cell],
                             counts[cell][deal] >= test->cells[cell].observed);
}

static void expect(const KnoxTest *test)
{
    SortedWindows all = sorted_windows(test->windows, test->count);
    double pairs = test->count * (test->count - 1.0) / 2;
    double shorter = 0;

    for (int gap = 0; gap < test->gaps.count; gap++)
    {
        double within = count_sorted_gaps(&all, &all, test->gaps.edges[gap]);

        for (int band = 0; band < test->distance_bands; band++)
            test->cells[band * test->gaps.count + gap].expected =
                pairs > 0 ? test->pairs.bands[band].count * (within - shorter) / pairs : 0;
        shorter = within;
    }
    sorted_windows_free(&all);
}

KnoxCell *knox_table(const DatedEvents *dated, BandEdges metres, BandEdges days, int runs,
                     int64_t seed)
{
    int cells = metres.count * days.count;
    double gaps[MAX_BANDS];
    KnoxTest test = {.plain = true,
                     .distance_bands = metres.count,
                     .gaps = {gaps, days.count},
                     .runs = runs,
                     .seed = seed,
                     .cells = NEW(KnoxCell, cells),
                     .reached = NEW_ZEROED(atomic_int, cells)};
    Point *places = number_events(dated, &test);

    for (int i = 0; i < days.count; i++)
        gaps[i] = microseconds_of(days.edges[i]);
    test.pairs = banded_pairs(&dated->events->frame, places, test.count, metres);
    host_free(places);

    double steps = runs * (test.pairs.steps + STEPS_A_DEALT_TIME * test.count);

    if (steps > MAX_STEPS)
        host_fail(
            FAULT_LIMIT, "Use fewer runs, shorter distances or fewer events.",
            "%d runs over these events and their close pairs are past the limit of 1e13 steps",
            runs);
    expect(&test);
    parallel_for(1, 0, observe, &test);
    parallel_for((runs + DEALS - 1) / DEALS, steps / 4, run_deals, &test);
    for (int cell = 0; cell < cells; cell++)
        test.cells[cell].p_value = (1.0 + atomic_load(&test.reached[cell])) / (1.0 + runs);
    return test.cells;
}
