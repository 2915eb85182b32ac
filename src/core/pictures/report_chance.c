/*
 * The report's test against chance, with a histogram of the random series for each statistic.
 */
#include "core/pictures/report_parts.h"

enum
{
    BINS = 32,
    PLOT_WIDTH = 340,
    PLOT_TOP = 20,
    PLOT_BASE = 96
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
                       "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='" COLOUR_BAR "'>"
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
               "viewBox='0 0 %d %d' font-size='11' fill='" COLOUR_QUIET_TEXT "'>",
               PLOT_WIDTH, PLOT_BASE + 18);
    draw_bars(page, test, runs, range);
    markup_add(page,
               "<path d='M0 %dh%d' stroke='" COLOUR_QUIET_TEXT "'/><text y='%d'>%s</text>"
               "<text x='%d' y='%d' text-anchor='end'>%s</text>",
               PLOT_BASE, PLOT_WIDTH, PLOT_BASE + 14,
               value_words(frame, statistic, test, range.low).text, PLOT_WIDTH, PLOT_BASE + 14,
               value_words(frame, statistic, test, range.high).text);
    markup_add(page,
               "<path d='M%.1f 4V%d' stroke='" COLOUR_ACCENT "' stroke-width='2'/>"
               "<text x='%.1f' y='13' text-anchor='%s' fill='" COLOUR_ACCENT "' font-weight='bold'>"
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

void write_chance(Markup *page, const Report *report)
{
    const Robustness *robustness = &report->file->robustness;
    const Statistic shown[] = {STATISTIC_PEAK_SCORE, STATISTIC_MNND};

    if (robustness->chance == STUDY_NOT_POSSIBLE)
        return;
    begin_section(page, "chance", "Test against chance",
                  "The series is compared with random ones, in grey. A small p means that random "
                  "sites seldom look like these. It is not the chance that the map is right.");
    if (robustness->chance == STUDY_TOO_SLOW)
    {
        leave_out(page);
        return;
    }
    markup_add(page, "<div class='pair'>");
    for (int i = 0; i < 2; i++)
        if (robustness->tests[shown[i]].samples)
            add_figure(page, report_frame(report), shown[i], &robustness->tests[shown[i]],
                       robustness->runs);
        else
            markup_add(page, "<figure><h3>Best score</h3><p class='aside'>Left out, because this "
                             "model would take long to fit to so many series.</p></figure>");
    markup_add(page, "</div><p class='aside'>%d random series of %s, ", robustness->runs,
               count_words((size_t)robustness->chance_sites, "site").text);
    if (report->file->request->background)
        markup_add(page, "drawn from the places where an event could have been recorded.");
    else
        markup_add(page,
                   "scattered over the same rectangle as the real ones%s. Targets cluster whoever "
                   "the offender is, and this test does not allow for that.",
                   robustness->within_area ? ", within the given area" : "");
    markup_add(page, "</p></section>");
}
