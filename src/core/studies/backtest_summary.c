/*
 * A method's outcomes over all the series of a back-test.
 */
#include "core/host/host.h"
#include "core/studies/backtest.h"

typedef struct
{
    double sum;
    int count;
} KnownMean;

static void add_known(KnownMean *mean, double value)
{
    if (isnan(value))
        return;
    mean->sum += value;
    mean->count++;
}

static double mean_of(KnownMean mean)
{
    return mean.count > 0 ? mean.sum / mean.count : (double)NAN;
}

static double log_ratio(const SolvedSeries *series, SearchMethod method)
{
    return log(series->outcomes[method].search_area / series->outcomes[METHOD_ROSSMO].search_area);
}

/* Student's 97.5th percentile, to 0.001: a table, then its series in 1 / freedom. */
static double student_percentile(int freedom)
{
    static const double first[] = {12.7062, 4.3027, 3.1824, 2.7764, 2.5706};
    double inverse = 1.0 / freedom;

    if (freedom <= 5)
        return first[freedom - 1];
    return 1.959964 +
           inverse * (2.372272 + inverse * (2.8225 + inverse * (2.5558 + inverse * 1.6)));
}

/* Half of the 95% interval. The series of a group may be alike, so a group is one observation. */
static double margin_of_error(const Backtest *backtest, SearchMethod method, KnownMean logs)
{
    const SolvedSeries *end = backtest->series + backtest->count;
    double squares = 0;
    int groups = 0;

    for (const SolvedSeries *series = backtest->series; series < end;)
    {
        KnownMean residuals = {0};

        for (int group = series->group; series < end && series->group == group; series++)
            add_known(&residuals, log_ratio(series, method) - mean_of(logs));
        squares += residuals.sum * residuals.sum;
        groups += residuals.count > 0;
        host_tick();
    }
    if (groups < 2)
        return NAN;
    return student_percentile(groups - 1) * sqrt(squares * groups / (groups - 1)) / logs.count;
}

MethodSummary backtest_summary(const Backtest *backtest, SearchMethod method)
{
    KnownMean areas = {0};
    KnownMean ratios = {0};
    KnownMean in_50 = {0};
    KnownMean in_90 = {0};

    for (int i = 0; i < backtest->count; i++)
    {
        const SearchOutcome *outcome = &backtest->series[i].outcomes[method];

        add_known(&areas, log(outcome->search_area));
        add_known(&ratios, log_ratio(&backtest->series[i], method));
        add_known(&in_50, outcome->in_50);
        add_known(&in_90, outcome->in_90);
        host_tick_at((size_t)i);
    }

    double margin = margin_of_error(backtest, method, ratios);

    return (MethodSummary){.series = areas.count,
                           .search_area = exp(mean_of(areas)),
                           .ratio = exp(mean_of(ratios)),
                           .ratio_low = exp(mean_of(ratios) - margin),
                           .ratio_high = exp(mean_of(ratios) + margin),
                           .in_50 = mean_of(in_50),
                           .in_90 = mean_of(in_90)};
}
