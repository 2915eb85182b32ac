/*
 * The report's section on time: a timeline with the windows for the next event, and the week.
 */
#include "core/pictures/report_parts.h"

#define WINDOW_TINT "#f3dcef"
#define LIKELY_TINT "#dba6d3"

/* In pixels. The timeline stretches to the page, so its x is in percent and its text keeps its
 * size. */
enum
{
    AXIS = 62,
    DOT_RISE = 10,
    LABEL_ROWS = 3,
    USUAL_WIDTH = 690,
    MAX_DOTS = 150,
    HOUR_WIDTH = 13,
    DAY_HEIGHT = 14,
    DAY_NAME_WIDTH = 28
};

static double percent_along(Range axis, double days)
{
    return 2 + 96 * clamped((days - axis.low) / (axis.high - axis.low), 0, 1);
}

/* A late window may run off the end, so that it does not squeeze the events together. */
static Range timeline_axis(const CaseTimes *times)
{
    Range axis = {times->timeline_start, window_close(times->span)};

    if (times->has_next)
        axis.high = lesser(window_close(times->next[NEXT_WINDOWS - 1].window),
                           axis.high + 0.7 * (axis.high - axis.low));
    axis.high = greater(axis.high, axis.low + 0.25);
    return axis;
}

static void draw_axis(Markup *page, Range axis)
{
    Words label;
    double span = axis.high - axis.low;
    double tick = next_tick(axis.low - 1e-3 * span, span, &label);

    markup_add(page, "<line x2='100%%' y1='%d' y2='%d' stroke='" COLOUR_QUIET_TEXT "'/>", AXIS,
               AXIS);
    for (int count = 0; count < 8 && tick <= axis.high; count++)
    {
        double x = percent_along(axis, tick);

        markup_add(page,
                   "<line x1='%.2f%%' x2='%.2f%%' y1='%d' y2='%d' stroke='" COLOUR_QUIET_TEXT "'/>"
                   "<text x='%.2f%%' y='%d' text-anchor='%s'>%s</text>",
                   x, x, AXIS, AXIS + 5, x, AXIS + 17,
                   x < 7    ? "start"
                   : x > 93 ? "end"
                            : "middle",
                   label.text);
        tick = next_tick(tick, span, &label);
    }
}

static void draw_span(Markup *page, Range axis, TimeWindow window, int top, int height,
                      const char *colour)
{
    double left = percent_along(axis, window.start);

    markup_add(page, "<rect x='%.2f%%' width='%.2f%%' y='%d' height='%d' fill='%s'/>", left,
               percent_along(axis, window_close(window)) - left, top, height, colour);
}

/* In the lowest row that has room. `ends` are where each row's last label ends. */
static void label_dot(Markup *page, const Report *report, int ordinal, double x, double *ends)
{
    const EventCaption *caption = &report->captions[ordinal - 1];
    Words number = words_of("%d", caption->number);
    const char *text = caption->number > 0 ? number.text : caption->id;
    double half = 100 * (5 * text_width(text, MAX_NAME_CHARACTERS) + 1.5) / USUAL_WIDTH;

    for (int row = 0; row < LABEL_ROWS; row++)
        if (x - half >= ends[row])
        {
            markup_add(page,
                       "<text class='wide' x='%.2f%%' y='%d' font-size='10' text-anchor='middle'>",
                       x, AXIS - DOT_RISE - 9 - 12 * row);
            markup_text(page, text, MAX_NAME_CHARACTERS);
            markup_add(page, "</text>");
            ends[row] = x + half;
            return;
        }
}

static void draw_dots(Markup *page, const Report *report, Range axis)
{
    double ends[LABEL_ROWS] = {-1, -1, -1};

    for (int i = 0; i < report->file->listed_count; i++)
    {
        const ListedEvent *listed = &report->file->listed[i];

        if (!listed->event || !(listed->window.start >= axis.low))
            continue;

        double x = percent_along(axis, (listed->window.start + window_close(listed->window)) / 2);

        draw_span(page, axis, listed->window, AXIS - DOT_RISE - 1, 2, COLOUR_EVENT);
        markup_add(page,
                   "<circle cx='%.2f%%' cy='%d' r='4' fill='" COLOUR_EVENT "' stroke='#fff'/>", x,
                   AXIS - DOT_RISE);
        label_dot(page, report, listed->ordinal, x, ends);
    }
}

static void draw_bins(Markup *page, const CaseTimes *times, Range axis)
{
    double step = (window_close(times->span) - times->timeline_start) / TIMELINE_BINS;
    double most = 1;

    for (int bin = 0; bin < TIMELINE_BINS; bin++)
        most = greater(most, times->bins[bin]);
    for (int bin = 0; bin < TIMELINE_BINS; bin++)
    {
        int height = (int)ceil((AXIS - 6) * times->bins[bin] / most);
        double start = times->timeline_start + bin * step;

        draw_span(page, axis, (TimeWindow){start, start + 0.9 * step, false}, AXIS - height, height,
                  COLOUR_QUIET_TEXT);
    }
}

static void draw_timeline(Markup *page, const Report *report)
{
    const CaseTimes *times = &report->file->times;
    Range axis = timeline_axis(times);

    markup_add(page,
               "<svg class='timeline' role='img' aria-label='Timeline of the events' width='100%%' "
               "height='%d' font-size='11' fill='" COLOUR_QUIET_TEXT "'>",
               AXIS + 22);
    for (int i = NEXT_WINDOWS; times->has_next && i-- > 0;)
        draw_span(page, axis, times->next[i].window, AXIS - 26, 26, i ? WINDOW_TINT : LIKELY_TINT);
    draw_axis(page, axis);
    if (report->file->request->series->element_count <= MAX_DOTS)
        draw_dots(page, report, axis);
    else
        draw_bins(page, times, axis);
    markup_add(page, "</svg>");
}

static void draw_hours(Markup *page, const CaseTimes *times)
{
    double most = 0;

    for (int hour = 0; hour < 7 * 24; hour++)
        most = greater(most, times->week[hour / 24][hour % 24]);
    for (int hour = 0; hour < 7 * 24; hour++)
    {
        double share = times->week[hour / 24][hour % 24];

        markup_add(page, "<rect x='%d' y='%d' width='%d' height='%d' ",
                   DAY_NAME_WIDTH + hour % 24 * HOUR_WIDTH, hour / 24 * DAY_HEIGHT, HOUR_WIDTH - 1,
                   DAY_HEIGHT - 1);
        if (share > 0)
            markup_add(page, "fill='" COLOUR_ACCENT "' opacity='%.2f'/>",
                       0.12 + 0.88 * share / most);
        else
            markup_add(page, "fill='#f1f3f5'/>");
    }
    for (int hour = 0; hour < 24; hour += 6)
        markup_add(page, "<text x='%d' y='%d'>%02d:00</text>", DAY_NAME_WIDTH + hour * HOUR_WIDTH,
                   7 * DAY_HEIGHT + 11, hour);
}

static void draw_days(Markup *page, const CaseTimes *times)
{
    double most = 0;

    for (int day = 0; day < 7; day++)
        most = greater(most, times->days[day]);
    for (int day = 0; day < 7; day++)
    {
        double width = 20 * HOUR_WIDTH * times->days[day] / most;

        markup_add(page,
                   "<rect x='%d' y='%d' width='%.1f' height='%d' fill='" COLOUR_BAR "'/>"
                   "<text x='%.1f' y='%d'>%.0f%%</text>",
                   DAY_NAME_WIDTH, day * DAY_HEIGHT, width, DAY_HEIGHT - 2,
                   DAY_NAME_WIDTH + width + 4, day * DAY_HEIGHT + 10, 100 * times->days[day]);
    }
}

static void add_week(Markup *page, const CaseTimes *times)
{
    markup_add(page,
               "<figure id='week'><h3>%s</h3><svg role='img' aria-label='Events through the week' "
               "viewBox='0 0 %d %d' font-size='10.5' fill='" COLOUR_QUIET_TEXT "'>",
               times->timed > 0 ? "The week&#39;s hours" : "Days of the week",
               DAY_NAME_WIDTH + 24 * HOUR_WIDTH, 7 * DAY_HEIGHT + (times->timed > 0 ? 14 : 2));
    for (int day = 0; day < 7; day++)
        markup_add(page, "<text y='%d'>%.3s</text>", day * DAY_HEIGHT + 10, weekday_names[day]);
    if (times->timed > 0)
        draw_hours(page, times);
    else
        draw_days(page, times);
    markup_add(page, "</svg><figcaption class='aside'>%s</figcaption></figure>",
               times->timed > 0
                   ? "Darker hours had more events. An uncertain time is spread over its window."
                   : "The events have dates but no hours.");
}

static void add_next_windows(Markup *page, const CaseTimes *times)
{
    markup_add(page, "<figure id='next'><h3>The next event</h3>");
    if (!times->has_next)
    {
        markup_add(page, "<p>There are too few dates to estimate it.</p></figure>");
        return;
    }
    markup_add(page, "<table class='prose'>");
    for (int i = 0; i < NEXT_WINDOWS; i++)
        markup_add(page,
                   "<tr><th style='width:8.5em'><span class='swatch' style='background:%s'></span>"
                   "%g%% chance</th><td>%s</td></tr>",
                   i ? WINDOW_TINT : LIKELY_TINT, 100 * times->next[i].level,
                   estimate_words(times->next[i].window).text);
    markup_add(page,
               "</table><p class='aside'>From the gaps between the events so far, counted from the "
               "last, on %s. The series may also pause or end.</p></figure>",
               date_words(times->span.end).text);
}

void write_times(Markup *page, const Report *report)
{
    const CaseTimes *times = &report->file->times;

    if (times->dated == 0)
        return;
    begin_section(page, "times", "When the events happened",
                  "A short series shows patterns by luck, so a busy day or hour is a hint and not "
                  "a rule.");
    draw_timeline(page, report);
    if (times->early > 0)
        markup_add(page, "<p class='aside'>Too early for the timeline: %s.</p>",
                   count_words((size_t)times->early, "event").text);
    markup_add(page, "<div class='pair'>");
    add_week(page, times);
    add_next_windows(page, times);
    markup_add(page, "</div>");
    if (times->dated < report->file->request->events->count)
        markup_add(
            page, "<p class='aside'>Left out here for want of a date: %s.</p>",
            count_words((size_t)(report->file->request->events->count - times->dated), "event")
                .text);
    markup_add(page, "</section>");
}
