#include "core/pictures/dates.h"

#include <time.h>

#define SECONDS_A_DAY 86400.0
#define DAYS_FROM_1970 10957
#define MOST_DAYS 2e8 /* past any timestamp */
#define MOST_TICKS 5

const char *const weekday_names[7] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                      "Friday", "Saturday", "Sunday"};

static const char *const months[12] = {"Jan", "Feb", "Mar", "Apr", "May", "Jun",
                                       "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};

static struct tm calendar(double days)
{
    time_t seconds =
        (time_t)round((clamped(days, -MOST_DAYS, MOST_DAYS) + DAYS_FROM_1970) * SECONDS_A_DAY);
    struct tm parts = {0};

    gmtime_r(&seconds, &parts);
    return parts;
}

Words date_words(double days)
{
    struct tm parts = calendar(days);

    return words_of("%d&#160;%s&#160;%d", parts.tm_mday, months[parts.tm_mon],
                    1900 + parts.tm_year);
}

static Words clock_words(double days)
{
    struct tm parts = calendar(days);

    return words_of("%02d:%02d", parts.tm_hour, parts.tm_min);
}

static Words moment_words(double days, bool with_hour)
{
    return words_of("%.3s&#160;%.27s%s%.5s", weekday_names[(calendar(days).tm_wday + 6) % 7],
                    date_words(days).text, with_hour ? ", " : "",
                    with_hour ? clock_words(days).text : "");
}

Words dates_words(TimeWindow window)
{
    if (floor(window.start) == floor(window.end))
        return date_words(window.start);
    return words_of("%.40s to %.40s", date_words(window.start).text, date_words(window.end).text);
}

Words window_words(TimeWindow window)
{
    Words start = moment_words(window.start, !window.whole_days);

    if (window.end == window.start)
        return start;
    return words_of("%.44s to %.44s", start.text,
                    floor(window.start) == floor(window.end)
                        ? clock_words(window.end).text
                        : moment_words(window.end, !window.whole_days).text);
}

Words estimate_words(TimeWindow window)
{
    if (window.end - window.start > 2)
        window = (TimeWindow){floor(window.start), floor(window.end), true};
    return window_words(window);
}

/* The least of the steps, or of the last times a power of ten, that gives few enough ticks. */
static double tick_step(double span, const double *steps, int count)
{
    double step = steps[0];

    for (int i = 1; step * MOST_TICKS < span; i++)
        step = i < count ? steps[i] : 10 * step;
    return step;
}

double next_tick(double days, double span, Words *label)
{
    static const double day_steps[] = {0.125, 0.25, 0.5, 1, 2, 4, 7, 14};
    static const double month_steps[] = {1, 2, 3, 6, 12, 24, 60, 120};

    if (span <= 14 * MOST_TICKS)
    {
        double step = tick_step(span, day_steps, 8);
        double tick = (floor(days / step) + 1) * step;
        struct tm parts = calendar(tick);

        *label = tick == floor(tick) ? words_of("%d %s", parts.tm_mday, months[parts.tm_mon])
                                     : clock_words(tick);
        return tick;
    }

    struct tm parts = calendar(days);
    double step = tick_step(span / 30.5, month_steps, 8);
    double month = (floor((12.0 * (1900 + parts.tm_year) + parts.tm_mon) / step) + 1) * step;
    int year = (int)floor(month / 12);

    parts = (struct tm){.tm_year = year - 1900, .tm_mon = (int)(month - 12.0 * year), .tm_mday = 1};
    *label = step >= 12 ? words_of("%d", year) : words_of("%s %d", months[parts.tm_mon], year);
    return (double)timegm(&parts) / SECONDS_A_DAY - DAYS_FROM_1970;
}
