/*
 * The report's test against chance, with a histogram of the random series for each statistic.
 */
#include "core/pictures/panels.h"

#include "core/studies/significance.h"

#define SIGNIFICANT 0.05

enum
{
    BINS = 32,
    PLOT_WIDTH = 340,
    PLOT_TOP = 20,
    PLOT_BASE = 96,
    LEAST_RUNS = 99
};

/* A raw score means nothing to a reader, so it is shown against the random series' mean. */
static Words value_words(const Frame *frame, Statistic statistic, const ChanceTest *test,
                         double value)
{
    if (statistic == STATISTIC_MNND)
        return length_words(frame, value);
    return words_of("%s&#215;", number_words(value / test->null_mean).text);
}

static Range plotted_range(const ChanceTest *test, int runs)
{
    Range range = {test->observed, test->observed};

    for (int run = 0; run < runs; run++)
        range =
            (Range){lesser(range.low, test->samples[run]), greater(range.high, test->samples[run])};
    return range;
}

static double position_in(Range range, double value)
{
    return range.high > range.low ? (value - range.low) / (range.high - range.low) : 0.5;
}

static void draw_bars(Markup *page, const ChanceTest *test, int runs, Range range)
{
    int counts[BINS] = {0};
    double most = 0;

    for (int run = 0; run < runs; run++)
    {
        int bin = (int)clamped(BINS * position_in(range, test->samples[run]), 0, BINS - 1);

        most = greater(most, ++counts[bin]);
    }
    for (int bin = 0; bin < BINS; bin++)
    {
        double height = greater((PLOT_BASE - PLOT_TOP - 4) * counts[bin] / most, 1);

        if (counts[bin] > 0)
            markup_add(page,
                       "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='#b4bcc6'>"
                       "<title>%d</title></rect>",
                       (double)PLOT_WIDTH * bin / BINS + 0.5, PLOT_BASE - height,
                       (double)PLOT_WIDTH / BINS - 1, height, counts[bin]);
    }
}

static void draw_histogram(Markup *page, const Frame *frame, Statistic statistic,
                           const ChanceTest *test, int runs)
{
    Range range = plotted_range(test, runs);
    double at = 1 + (PLOT_WIDTH - 2) * position_in(range, test->observed);
    bool right = at > PLOT_WIDTH / 2.0;

    markup_add(page,
               "<svg class='histogram' role='img' aria-label='Histogram of the random series' "
               "viewBox='0 0 %d %d' font-size='11' fill='#5a6270'>",
               PLOT_WIDTH, PLOT_BASE + 18);
    draw_bars(page, test, runs, range);
    markup_add(page,
               "<path d='M0 %dh%d' stroke='#5a6270'/><text y='%d'>%s</text>"
               "<text x='%d' y='%d' text-anchor='end'>%s</text>",
               PLOT_BASE, PLOT_WIDTH, PLOT_BASE + 14,
               value_words(frame, statistic, test, range.low).text, PLOT_WIDTH, PLOT_BASE + 14,
               value_words(frame, statistic, test, range.high).text);
    markup_add(page,
               "<path d='M%.1f 4V%d' stroke='#8c2981' stroke-width='2'/>"
               "<text x='%.1f' y='13' text-anchor='%s' fill='#8c2981' font-weight='bold'>"
               "this series: %s</text></svg>",
               at, PLOT_BASE, right ? at - 5 : at + 5, right ? "end" : "start",
               value_words(frame, statistic, test, test->observed).text);
}

static const char *verdict(Statistic statistic, const ChanceTest *test)
{
    if (statistic == STATISTIC_PEAK_SCORE)
        return test->p_value <= SIGNIFICANT ? "The peak is higher than chance usually gives"
                                            : "Chance could well give so high a peak";
    if (test->p_value > SIGNIFICANT)
        return "Chance could well give this spacing";
    return test->percentile < 0.5 ? "The sites are closer together than chance usually gives"
                                  : "The sites are more evenly spread than chance usually gives";
}

static void add_figure(Markup *page, const Frame *frame, Statistic statistic,
                       const ChanceTest *test, int runs)
{
    markup_add(page, "<figure><h3>%s</h3>",
               statistic == STATISTIC_MNND ? "Mean distance to the nearest site"
                                           : "Best score, against the random average");
    draw_histogram(page, frame, statistic, test, runs);
    markup_add(page, "<figcaption>%s (p&#160;=&#160;%.3f).</figcaption></figure>",
               verdict(statistic, test), test->p_value);
}

void panel_chance(Markup *page, const Scene *scene, const Method *method)
{
    const Events *events = scene->events;
    double affordable = PANEL_BUDGET / profile_cost(events, &method->plan);
    ChanceOptions options = {.runs =
                                 (int)clamped(floor(affordable / 100) * 100 - 1, 0, DEFAULT_RUNS)};
    ChanceTest tests[STATISTIC_COUNT];

    /* With no area, every scatter of two sites is the series itself or its mirror image. */
    if (events->site_count < 3)
        return;
    panel_begin(page, "chance", "Test against chance",
                "The series is compared with random ones, in grey. A small p means that random "
                "sites seldom look like these; it is not the chance that the profile is right, and "
                "homes and targets cluster whoever the offender is.");
    if (options.runs < LEAST_RUNS)
    {
        panel_leave_out(page, "geoprof_significance");
        return;
    }
    test_against_chance(&method->fit, &method->plan.map, &method->grid, &options, tests);
    markup_add(page, "<div class='pair'>");
    add_figure(page, &events->frame, STATISTIC_PEAK_SCORE, &tests[STATISTIC_PEAK_SCORE],
               options.runs);
    add_figure(page, &events->frame, STATISTIC_MNND, &tests[STATISTIC_MNND], options.runs);
    markup_add(page,
               "</div><p class='aside'>%d random series of %s, scattered over %s.</p></section>",
               options.runs, count_words((size_t)events->site_count, "site").text,
               method->grid.area ? "the given area" : "the same rectangle as the real ones");
}
