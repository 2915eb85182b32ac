/*
 * The report's heading: its title, its facts and its notes.
 */
#include <string.h>

#include "core/pictures/report_parts.h"

enum
{
    MAX_FACT_CHARACTERS = 120,
    MAX_NOTES_CHARACTERS = 4000,
    HEADING_NOTES_BYTES = 450, /* longer notes would push the map off the first page */
    HEADING_NOTES_LINES = 4
};

const char *report_title(const Report *report)
{
    if (report->heading.title)
        return report->heading.title;
    return is_forecast(report) ? "Where the next event may be" : "Where to search first";
}

static bool notes_are_long(const char *notes)
{
    int lines = 1;

    if (!notes)
        return false;
    for (const char *at = notes; *at && at - notes <= HEADING_NOTES_BYTES; at++)
        lines += *at == '\n';
    return lines > HEADING_NOTES_LINES || strlen(notes) > HEADING_NOTES_BYTES;
}

static void add_summary(Markup *page, const Report *report)
{
    const Events *events = report->file->request->events;
    const CaseTimes *times = &report->file->times;

    markup_add(page, "<p id='summary'>");
    if (events)
        markup_add(page, "%s at %s", count_words((size_t)events->count, "event").text,
                   count_words((size_t)events->site_count, "site").text);
    else
        markup_add(page, "No usable event");
    if (times->dated > 0)
        markup_add(page, ", %s", dates_words(times->span).text);
    markup_add(page, "</p>");
}

void write_heading(Markup *page, const Report *report)
{
    const Heading *heading = &report->heading;

    markup_add(page, "<header><div class='over'><p class='kind'>%s</p>",
               is_forecast(report) ? "Geographic forecast" : "Geographic profile");
    add_summary(page, report);
    markup_add(page, "</div><h1>");
    add_name(page, report_title(report), MAX_TITLE_CHARACTERS);
    markup_add(page, "</h1><dl>");
    for (int i = 0; i < heading->fact_count; i++)
    {
        markup_add(page, "<div><dt>");
        add_name(page, heading->facts[i].name, MAX_NAME_CHARACTERS);
        markup_add(page, "</dt><dd>");
        add_name(page, heading->facts[i].value, MAX_FACT_CHARACTERS);
        markup_add(page, "</dd></div>");
    }
    markup_add(page, "</dl>");
    if (notes_are_long(heading->notes))
    {
        markup_add(page, "<p class='notes'>");
        add_name(page, heading->notes, HEADING_NOTES_BYTES / 2);
        markup_add(page, " (The full notes follow the map.)</p>");
    }
    else if (heading->notes)
    {
        markup_add(page, "<p class='notes'><bdi>");
        markup_lines(page, heading->notes, MAX_NOTES_CHARACTERS);
        markup_add(page, "</bdi></p>");
    }
    markup_add(page, "</header>");
}

void write_long_notes(Markup *page, const Report *report)
{
    if (!notes_are_long(report->heading.notes))
        return;
    markup_add(page, "<section id='notes'><h2>Notes</h2><p class='notes'><bdi>");
    markup_lines(page, report->heading.notes, MAX_NOTES_CHARACTERS);
    markup_add(page, "</bdi></p></section>");
}
