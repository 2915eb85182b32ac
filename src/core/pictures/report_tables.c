/*
 * The report's long tables: the people with their addresses, and the events.
 */
#include "core/pictures/report_parts.h"

enum
{
    MAX_TRAITS_CHARACTERS = 300
};

/* The columns that some row has a use for. */
typedef struct
{
    bool marks, dates, traits, streets;
} EventColumns;

static void add_tenure(Markup *page, const CaseAddress *address)
{
    double since = address->particulars->occurred;
    double until = address->particulars->until;

    if (isfinite(since) && isfinite(until))
        markup_add(page, " <small>%s to %s</small>", date_words(since).text,
                   date_words(until).text);
    else if (isfinite(since) || isfinite(until))
        markup_add(page, " <small>%s %s</small>", isfinite(since) ? "since" : "until",
                   date_words(isfinite(since) ? since : until).text);
}

static void add_address_cells(Markup *page, const Report *report, const CaseAddress *address,
                              bool with_address)
{
    static const char *const reasons[] = {[ADDRESS_UNPLACED] = "no location",
                                          [ADDRESS_WEIGHTLESS] = "given no weight",
                                          [ADDRESS_UNHELD] = "not held during the series"};
    const Frame *frame = report_frame(report);
    const Particulars *particulars = address->particulars;

    if (with_address)
    {
        markup_add(page, "<td class='name'>");
        if (particulars->id && particulars->label)
            add_name(page, particulars->label, MAX_LABEL_CHARACTERS);
        else if (particulars->id)
            markup_add(page, "Address %d", address->ordinal);
        add_tenure(page, address);
        markup_add(page, "</td>");
    }
    markup_add(page, "<td>%s</td>",
               isnan(address->distance) ? DASH : length_words(frame, address->distance).text);
    if (!address_counts(address))
        markup_add(page, "<td class='aside'>%s</td>", reasons[address->state]);
    else if (isnan(address->search_area))
        markup_add(page, "<td class='aside'>%s</td>",
                   report->file->people.unbounded ? "all ground" : "beyond the map");
    else
        markup_add(page, "<td>%s&#160;%s</td>", area_words(frame, address->search_area).text,
                   swatch_words(address->zone).text);
}

static Words score_words(double score)
{
    if (isnan(score))
        return words_of(DASH);
    return score > 0 && score < 0.0095 ? words_of("&lt;1") : words_of("%.0f", 100 * score);
}

static bool has_address_column(const CasePeople *people)
{
    for (size_t i = 0; i < people->address_count && i < MAX_MEASURED_ADDRESSES; i++)
    {
        const CaseAddress *address = &people->addresses[i];
        const Particulars *given = address->particulars;

        if ((given->id && given->label) || isfinite(given->occurred) || isfinite(given->until))
            return true;
    }
    return people->address_count > people->count;
}

/* False if it had to stop among the addresses. */
static bool add_person_rows(Markup *page, const Report *report, const CasePerson *person,
                            bool with_address, size_t limit)
{
    const CaseAddress *measured_end = report->file->people.addresses + MAX_MEASURED_ADDRESSES;

    markup_add(page, "<tr><td>%d</td><th class='name'>", person->rank);
    add_person_name(page, person, MAX_LABEL_CHARACTERS);
    markup_add(page, "</th><td>%s</td>", score_words(person->score).text);
    for (size_t i = 0; i < person->address_count; i++)
    {
        markup_add(page, "%s", i > 0 ? "<tr class='also'><td colspan='3'></td>" : "");
        if (i > 0 && (page->length > limit || person->addresses + i >= measured_end))
        {
            markup_add(page, "<td class='name' colspan='3'>and %s more</td></tr>",
                       number_words((double)(person->address_count - i)).text);
            return false;
        }
        add_address_cells(page, report, &person->addresses[i], with_address);
        markup_add(page, "</tr>");
    }
    return true;
}

/* Returns the index of the first person that it did not list. */
static size_t add_people_table(Markup *page, const Report *report, size_t next, size_t end,
                               size_t room)
{
    const CasePeople *people = &report->file->people;
    bool with_address = has_address_column(people);
    size_t limit = page->length + room;

    markup_add(
        page,
        "<table class='people'><thead><tr><th>Rank</th><th class='name'>%s</th><th>Score</th>%s"
        "<th>To the nearest event</th><th>Ground that ranks as high</th></tr></thead>",
        is_forecast(report) ? "Place" : "Person",
        with_address ? "<th class='name'>Address</th>" : "");
    for (bool whole = true; whole && next < end && next < people->count; next++)
    {
        const CasePerson *person = &people->people[next];

        if (page->length > limit || person->addresses - people->addresses >= MAX_MEASURED_ADDRESSES)
            break;
        whole = add_person_rows(page, report, person, with_address, limit);
    }
    markup_add(page, "</table>");
    return next;
}

size_t write_first_people(Markup *page, const Report *report, size_t room)
{
    const CasePeople *people = &report->file->people;

    if (people->count == 0)
        return 0;
    if (is_forecast(report))
        begin_section(page, "people", "Places, in order of risk",
                      "The score compares each place with the first, which has 100. It is not the "
                      "chance that the next event happens there.");
    else
        begin_section(page, "people", "People, in the order to check them",
                      "The score compares each person with the first, who has 100, and is the mean "
                      "over their addresses. It is no measure of guilt: someone comes first in any "
                      "list, and the offender may not be in this one.");

    /* A short remainder is not worth a section of its own. */
    size_t listed = add_people_table(
        page, report, 0, people->count < 2 * (size_t)FIRST_PEOPLE ? people->count : FIRST_PEOPLE,
        room);

    markup_add(page, "<p class='aside'>The last column is the ground that a search, best first, "
                     "covers to reach the address, with the colour that it has on the map.");
    if (listed < people->count)
        markup_add(page,
                   " These are the first %zu of %s; the list goes on before the last section.",
                   listed, number_words((double)people->count).text);
    markup_add(page, "</p></section>");
    return listed;
}

void write_other_people(Markup *page, const Report *report, size_t first, size_t room)
{
    size_t count = report->file->people.count;

    if (first == count)
        return;
    begin_section(page, "other-people", "The rest of the list",
                  "The same order, continued. A low rank does not rule anything out.");

    size_t listed = add_people_table(page, report, first, count, room);

    if (listed < count)
        markup_add(page, "<p class='aside'>All %s were ranked. The last %s are not printed.</p>",
                   number_words((double)count).text, number_words((double)(count - listed)).text);
    markup_add(page, "</section>");
}

static EventColumns event_columns(const Report *report)
{
    const CaseFile *file = report->file;
    EventColumns columns = {0};

    for (int i = 0; i < file->listed_count; i++)
    {
        const ListedEvent *listed = &file->listed[i];
        const EventCaption *caption =
            report->captions ? &report->captions[listed->ordinal - 1] : NULL;

        columns.marks |= caption && caption->id && caption->number > 0;
        columns.dates |= window_is_known(listed->window);
        columns.traits |= caption && caption->traits;
        columns.streets |= listed->whereabouts.street || listed->whereabouts.district;
    }
    return columns;
}

static void add_event_place(Markup *page, const Report *report, const ListedEvent *listed)
{
    ElementKind kind = report->file->request->series->elements[listed->ordinal - 1].kind;
    Point at;

    if (!listed->event)
    {
        markup_add(page, "<td class='aside'>left out: %s</td>",
                   kind == ELEMENT_WEIGHTLESS ? "given no weight" : "no location");
        return;
    }
    markup_add(page, "<td>");

    Whereabouts whereabouts = listed->whereabouts;

    /* Beside a street, the district would only repeat itself down the column. */
    whereabouts.district = whereabouts.street ? NULL : whereabouts.district;

    bool named = add_whereabouts(page, report_frame(report), &whereabouts);
    Words position = to_lonlat(report, listed->event->at, &at)
                         ? words_of("%.5f,&#160;%.5f", at.x, at.y)
                         : position_words(report, listed->event->at);

    markup_add(page, named ? "<small>%s</small>" : "%s", position.text);
    if (listed->event->weight != 1)
        markup_add(page, "<small>weight %s</small>", number_words(listed->event->weight).text);
    markup_add(page, "</td>");
}

static void add_event_row(Markup *page, const Report *report, const ListedEvent *listed,
                          EventColumns columns)
{
    const EventCaption none = {0};
    const EventCaption *caption = report->captions ? &report->captions[listed->ordinal - 1] : &none;

    markup_add(page, "<tr>");
    if (columns.marks)
        markup_add(page, "<td class='mark'>%d</td>", caption->number);
    markup_add(page, "<th class='name'>");
    if (caption->id)
        add_name(page, caption->id, MAX_LABEL_CHARACTERS);
    else
        markup_add(page, "Event %d", listed->ordinal);
    markup_add(page, "</th>");
    if (columns.dates)
        markup_add(page, "<td>%s</td>",
                   window_is_known(listed->window) ? window_words(listed->window).text : "no date");
    add_event_place(page, report, listed);
    if (columns.traits)
    {
        markup_add(page, "<td>");
        add_name(page, caption->traits ? caption->traits : "", MAX_TRAITS_CHARACTERS);
        markup_add(page, "</td>");
    }
    markup_add(page, "</tr>");
}

void write_events(Markup *page, const Report *report, size_t room)
{
    const CaseFile *file = report->file;
    int count = file->request->series->element_count;
    EventColumns columns = event_columns(report);
    size_t limit = page->length + room;
    int listed = 0;

    if (count == 0)
        return;
    begin_section(page, "events", "The events",
                  "All of this report takes them for one series. It cannot tell whether they are.");
    markup_add(page, "<table><thead><tr>%s<th>Event</th>%s<th>%s</th>%s</tr></thead>",
               columns.marks ? "<th>No.</th>" : "", columns.dates ? "<th>When</th>" : "",
               report->crs.srid == 0 ? "Where"
               : columns.streets     ? "Where (longitude, latitude)"
                                     : "Longitude, latitude",
               columns.traits ? "<th>Traits</th>" : "");
    for (; listed < file->listed_count && page->length < limit; listed++)
    {
        add_event_row(page, report, &file->listed[listed], columns);
        host_tick();
    }
    markup_add(page, "</table>");
    if (listed < count)
        markup_add(page, "<p class='aside'>There is room for only the first %s of %s.</p>",
                   number_words(listed).text, count_words((size_t)count, "event").text);
    markup_add(page, "</section>");
}
