/*
 * The four answers that a detective wants on the first page, and the alerts that qualify them.
 */
#include "core/pictures/report_parts.h"

/* Overlaps without the most influential event, from which a profile is called steady, or fairly. */
#define STEADY 0.7
#define FAIRLY_STEADY 0.45

enum
{
    NAMED_PEOPLE = 3,
    ENOUGH_SITES = 5
};

static void begin_answer(Markup *page, const char *name, const char *question)
{
    markup_add(page, "<div id='%s'><h2>%s</h2><p class='lead'>", name, question);
}

static void advise_zone(Markup *page, const Report *report)
{
    const SearchZones *zones = &report->file->map.zones;
    int zone = first_search_zone(&report->file->map);
    Words area = area_words(report_frame(report), zones->areas[zone]);

    if (zones->areas[zone] == 0)
        markup_add(page, "No ground stands out from the rest.");
    else if (is_probable(report))
        markup_add(page, "The model gives a %g%% chance that %s within the best <b>%s</b>.",
                   100 * zones->levels[zone],
                   is_forecast(report)             ? "the next event falls"
                   : report->file->several_sources ? "the base behind any one event lies"
                                                   : "the offender&#39;s base lies",
                   area.text);
    else
        markup_add(page, "Search the darkest <b>%s</b> first, then work outward.", area.text);
}

static void name_by_nearest_event(Markup *page, const Report *report)
{
    const CaseFile *file = report->file;

    markup_add(page, "At the ring%s", file->map.start_count > 1 ? " marked A" : " on the map");
    if (file->nearest_event == 0)
        return;
    markup_add(page, ", %s from event ",
               length_words(report_frame(report), file->nearest_event_distance).text);
    add_event_name(page, report, file->nearest_event);
}

static void answer_where(Markup *page, const Report *report)
{
    const CaseFile *file = report->file;

    begin_answer(page, "where", is_forecast(report) ? "Where next" : "Where to start");
    if (!file->mapped)
    {
        markup_add(page, "There is no profile</p><p>%s</p></div>",
                   file->request->surface ? "The supplied map has no cell with a score."
                                          : "That takes events at two sites or more.");
        return;
    }

    Words position = position_words(report, file->map.starts[0]);

    if (!add_whereabouts(page, report_frame(report), &file->starts[0]))
        name_by_nearest_event(page, report);
    markup_add(page, "</p><p>The best place is at %s. ", position.text);
    advise_zone(page, report);
    if (file->map.start_count > 1)
        markup_add(page, " Good ground also lies at %s on the map.",
                   file->map.start_count == 2   ? "B"
                   : file->map.start_count == 3 ? "B and C"
                                                : "B, C and D");
    markup_add(page, "</p></div>");
}

static void name_first_people(Markup *page, const CasePeople *people)
{
    const Particulars *first = people->addresses->particulars;

    add_person_name(page, people->people, MAX_NAME_CHARACTERS);
    if (first->id && first->label)
    {
        markup_add(page, ", ");
        add_name(page, first->label, MAX_NAME_CHARACTERS);
    }
    markup_add(page, "</p><p>");
    for (size_t i = 1; i < NAMED_PEOPLE && i < people->count; i++)
    {
        const CasePerson *person = &people->people[i];
        bool level = person->rank == person[-1].rank;

        if (!address_counts(person->addresses))
            break;
        markup_add(page, "%s",
                   i == 1  ? (level ? "Level with " : "Then ")
                   : level ? " and "
                           : ", then ");
        add_person_name(page, person, MAX_NAME_CHARACTERS);
        if (i + 1 == NAMED_PEOPLE || i + 1 == people->count || !address_counts(person[1].addresses))
            markup_add(page, ". ");
    }
}

static void answer_who(Markup *page, const Report *report)
{
    const CasePeople *people = &report->file->people;
    const SearchZones *zones = &report->file->map.zones;
    int zone = first_search_zone(&report->file->map);

    begin_answer(page, "who", is_forecast(report) ? "Which places first" : "Who first");
    if (people->count == 0 || !address_counts(people->addresses))
    {
        markup_add(page, "%s</p><p>%s</p></div>",
                   is_forecast(report) ? "No place is ranked" : "No one is ranked",
                   people->count > 0       ? "No listed address was held during the series."
                   : !report->file->mapped ? "That takes a profile."
                                           : "No list of addresses was supplied.");
        return;
    }
    name_first_people(page, people);
    if (!isnan(people->addresses->search_area))
        markup_add(page,
                   is_forecast(report) ? "The first is within the likeliest %s. "
                                       : "A search reaches the first within %s. ",
                   area_words(report_frame(report), people->addresses->search_area).text);
    if (people->count > 1)
        markup_add(page, "Of the %s listed, %s %s in the best %s. ",
                   number_words((double)people->count).text,
                   people->within[zone] ? number_words((double)people->within[zone]).text : "none",
                   people->within[zone] > 1 ? "are" : "is",
                   area_words(report_frame(report), zones->areas[zone]).text);
    if (people->addresses->zone == SEARCH_ZONES)
        markup_add(page, "<b>Even the first is outside every zone.</b>");
    markup_add(page, "</p></div>");
}

static void describe_week(Markup *page, const CaseTimes *times)
{
    int busiest = 0;
    int ties = 0;

    for (int day = 1; day < 7; day++)
        busiest = times->days[day] > times->days[busiest] ? day : busiest;
    for (int day = 0; day < 7; day++)
        ties += times->days[day] > times->days[busiest] - 1e-9;
    if (ties == 1)
        markup_add(page, "So far %s of events fell on a %s",
                   percent_words(times->days[busiest]).text, weekday_names[busiest]);
    else
        markup_add(page, "So far no weekday stands out");
    if (times->timed > 0)
        markup_add(
            page, ", and %s between %02d:00 and %02d:00",
            words_of("%s%s", percent_words(times->busy_share).text, ties > 1 ? " fell" : "").text,
            times->busy_hour, (times->busy_hour + BUSY_HOURS) % 24);
    markup_add(page, ".");
}

static void answer_when(Markup *page, const Report *report)
{
    const CaseTimes *times = &report->file->times;

    begin_answer(page, "when", "When next");
    if (times->dated == 0)
        markup_add(page, "Not known</p><p>No event has both a date and a location.");
    else if (!times->has_next)
        markup_add(page, "Too few dates to tell</p><p>The last event was on %s.",
                   date_words(times->span.end).text);
    else
    {
        markup_add(page,
                   "%s</p><p>Even odds, counted from the last event, if the series goes on; nine "
                   "in ten for %s. ",
                   estimate_words(times->next[0].window).text,
                   dates_words(times->next[1].window).text);
        describe_week(page, times);
    }
    markup_add(page, "</p></div>");
}

static const char *steadiness(const Report *report)
{
    const Robustness *robustness = &report->file->robustness;
    double overlap = robustness->influences[0].influence.overlap;

    if (report->file->request->events->site_count < ENOUGH_SITES)
        return "Weak: fewer than five sites";
    if (robustness->influence_count == 0)
        return "Steadiness was not tested";
    return overlap >= STEADY          ? "Steady: no one event decides it"
           : overlap >= FAIRLY_STEADY ? "Fairly steady"
                                      : "Unsteady: one event changes it";
}

static void describe_chance(Markup *page, const Robustness *robustness)
{
    const ChanceTest *spacing = &robustness->tests[STATISTIC_MNND];
    const ChanceTest *peak = &robustness->tests[STATISTIC_PEAK_SCORE];

    if (robustness->chance < STUDY_SHORTENED)
        return;
    if (spacing->p_value <= SIGNIFICANT)
        markup_add(page, "The sites are %s than chance would give. ",
                   spacing->percentile < 0.5 ? "more clustered" : "more evenly spread");
    else if (peak->samples && peak->p_value <= SIGNIFICANT)
        markup_add(page, "The peak is higher than chance would give. ");
    else
        markup_add(page, "Random sites could give such a pattern. ");
}

static const char *last_word(const CaseFile *file)
{
    const Robustness *robustness = &file->robustness;
    bool disputed = false;

    for (int i = 0; i < robustness->variant_count; i++)
        disputed |= robustness->variants[i].influence.overlap < FAIRLY_STEADY;
    if (file->request->events->site_count < ENOUGH_SITES || robustness->influence_count == 0 ||
        robustness->influences[0].influence.overlap < FAIRLY_STEADY)
        return "Trust the wider zones, not the best place.";
    return disputed ? "Other assumptions pick other ground, so keep to the wider zones."
                    : "A steady map can still be wrong.";
}

static void answer_how_sure(Markup *page, const Report *report)
{
    const Robustness *robustness = &report->file->robustness;
    const EventInfluence *worst = robustness->influences;

    begin_answer(page, "sure", "How sure");
    if (!report->file->fitted)
    {
        markup_add(page, "Not tested</p><p>%s</p></div>",
                   report->file->mapped ? "The map was supplied ready made."
                                        : "There is no profile to test.");
        return;
    }
    markup_add(page, "%s</p><p>", steadiness(report));
    if (robustness->influence_count > 0)
    {
        markup_add(page, "Leaving out event ");
        add_event_name(page, report, worst->ordinal);
        markup_add(page, " changes the best ground most%s: the overlap is %s. ",
                   robustness->jackknife == STUDY_WHOLE ? "" : " of those tried",
                   percent_words(worst->influence.overlap).text);
    }
    describe_chance(page, robustness);
    markup_add(page, "%s</p></div>", last_word(report->file));
}

/* "Event 7 is", "Events 7 and 9 are" or "Events 7, 9, 12 and 4 more are". */
static void begin_concern(Markup *page, const Report *report, Concern concern)
{
    const ConcernTally *tally = &report->findings->concerns[concern];

    markup_add(page, "Event%s ", tally->count > 1 ? "s" : "");
    for (size_t i = 0; i < tally->count && i < NAMED_EVENTS; i++)
    {
        markup_add(page, "%s", i == 0 ? "" : i + 1 == tally->count ? " and " : ", ");
        add_event_name(page, report, tally->ordinals[i]);
    }
    if (tally->count > NAMED_EVENTS)
        markup_add(page, " and %s more", number_words((double)(tally->count - NAMED_EVENTS)).text);
    markup_add(page, "%s", tally->count > 1 ? " are " : " is ");
}

static void add_data_alerts(Markup *alerts, const Report *report)
{
    static const char *const of_events[CONCERNS] = {
        [CONCERN_UNPLACED] = "left out for want of a location",
        [CONCERN_FAR] = "far from the others; check the location",
        [CONCERN_CROWDED] = "among many at one address, which may be a default",
        [CONCERN_REPEATED_ID] = "listed more than once",
        [CONCERN_ODD_TIME] = "dated far from the others; check the date"};
    const ConcernTally *concerns = report->findings->concerns;

    for (int concern = 0; concern < CONCERNS; concern++)
        if (of_events[concern] && concerns[concern].count > 0)
        {
            begin_concern(alerts, report, (Concern)concern);
            markup_add(alerts, "%s. ", of_events[concern]);
        }
    if (concerns[CONCERN_IN_LINE].count > 0)
        markup_add(alerts,
                   "The sites lie almost on one line, so the map cannot tell one side of it "
                   "from the other. ");
    if (concerns[CONCERN_OTHER].count > 0)
        markup_add(alerts, "The data check found %s for the analyst; see the last section. ",
                   count_words(concerns[CONCERN_OTHER].count, "problem").text);
}

/* The server's warnings reach whoever ran the query, but not whoever is handed the page. */
static void add_alerts(Markup *page, const Report *report)
{
    const CaseFile *file = report->file;
    Markup alerts = {0};

    add_data_alerts(&alerts, report);
    if (file->cells_are_coarse)
        markup_add(&alerts, "The map&#39;s cells are too coarse, so which of them score best is "
                            "partly luck. ");
    if (file->sites_outside > 0)
    {
        markup_add(&alerts, "The given area leaves out %s, %s event ",
                   count_words((size_t)file->sites_outside, "site").text,
                   file->sites_outside == 1 ? "that of" : "among them that of");
        add_event_name(&alerts, report, file->first_site_outside);
        markup_add(&alerts, ". Ground outside it is in no zone.");
    }
    if (alerts.length > 0)
        markup_add(page, "<p class='alert'>%s</p>", alerts.text);
    host_free(alerts.text);
}

void write_answers(Markup *page, const Report *report)
{
    markup_add(page, "<section id='answers'>");
    answer_where(page, report);
    answer_who(page, report);
    answer_when(page, report);
    answer_how_sure(page, report);
    markup_add(page, "</section>");
    add_alerts(page, report);
    markup_add(page, "<p class='caution'>%s</p>",
               is_forecast(report)
                   ? "<b>A forecast orders patrols. It is not evidence against anyone,</b> and "
                     "assumes that the series goes on."
                   : "<b>A profile orders a search. It is not evidence against anyone,</b> and "
                     "clears no one.");
}
