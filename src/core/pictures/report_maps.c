/*
 * The report's two maps, their key, and the table of zones.
 */
#include "core/pictures/marks.h"
#include "core/pictures/report_parts.h"
#include "core/pictures/svg.h"

enum
{
    MAPS_BYTES = 450000, /* for the heat and base map of both */
    CLOSE_UP_HEIGHT = 400,
    LABELLED_PEOPLE = 10
};

Scene report_scene(const Report *report)
{
    const CaseFile *file = report->file;
    const CaseRequest *request = file->request;
    Scene scene = {.surface = &file->map.surface,
                   .smooth =
                       file->fitted && request->grid.cells == 0 && !(request->grid.cell_size > 0),
                   .goes_on = file->fitted && !file->map.has_gaps,
                   .starts = file->map.starts,
                   .start_count = file->map.start_count,
                   .events = request->events,
                   .captions = report->captions,
                   .basemap = request->basemap,
                   .crs = report->crs};

    scene_take_zones(&scene, &file->map.zones);
    return scene;
}

/* Only the addresses that count are drawn. */
static MarkedPlace *marked_places(const Report *report, size_t *count)
{
    const CasePeople *people = &report->file->people;
    MarkedPlace *places = NEW(MarkedPlace, people->address_count);

    *count = 0;
    for (size_t i = 0; i < people->count; i++)
    {
        const CasePerson *person = &people->people[i];

        for (size_t held = 0;
             held < person->address_count && address_counts(&person->addresses[held]); held++)
        {
            const CaseAddress *address = &person->addresses[held];
            size_t index = (size_t)(address - people->addresses);

            places[(*count)++] = (MarkedPlace){
                .at = address->at,
                .outline = index < MAX_MEASURED_ADDRESSES ? report->outlines[index] : (Shape){0},
                .label = person_name(person),
                .ordinal = address->ordinal,
                .rank = person->rank,
                .minor = i >= LABELLED_PEOPLE};
            host_tick_at(*count);
        }
    }
    return places;
}

static void add_key_symbol(Markup *page, Symbol symbol, const char *name)
{
    markup_add(page, "<span><svg width='20' height='20'>");
    draw_symbol(page, symbol, (Point){10, 10});
    markup_add(page, "</svg>%s</span>", name);
}

static void add_key(Markup *page, const Report *report, const Scene *scene)
{
    markup_add(page, "<div class='key'>");
    for (int zone = 0; zone < SEARCH_ZONES; zone++)
        if (zone_is_shown(&report->file->map.zones, zone))
            markup_add(page, "<span>%s%s</span>", swatch_words(zone).text,
                       zone_words(report, zone).text);
    if (!scene->goes_on)
        markup_add(page, "<span><span class='swatch' style='background:" COLOUR_UNSCORED
                         "'></span>Not mapped</span>");
    markup_add(page, "</div><div class='key'>");
    add_key_symbol(page, SYMBOL_PEAK, scene->start_count > 1 ? "Places to start" : "Best place");
    if (scene->events)
        add_key_symbol(page, SYMBOL_EVENT, "Event, as in the table of events");
    if (scene->place_count > 0)
        add_key_symbol(page, SYMBOL_PLACE, "Listed address, with its rank");
    markup_add(page, "</div>");
}

static void add_notes(Markup *page, const MapNotes *notes)
{
    for (int i = 0; i < notes->count; i++)
        markup_add(page, " %s", notes->lines[i].text);
}

static void write_close_up(Markup *page, const Report *report, const Scene *scene)
{
    View view = view_around(&scene->surface->grid, report->file->map.close_up, CLOSE_UP_HEIGHT);

    view.allowance = MAPS_BYTES / 2;
    begin_section(page, "close-up", "Around the best place",
                  "The same map, enlarged. A zone&#39;s edge is no boundary on the ground: what "
                  "lies beyond it comes later, and is not ruled out.");

    MapNotes notes = draw_page_map(page, scene, &view, true);

    markup_add(page, "<p class='aside'>");
    add_notes(page, &notes);
    markup_add(page, "</p></section>");
}

static const char *map_meaning(const Report *report)
{
    if (is_forecast(report))
        return "Darker ground is likelier for the next event. No ground is ruled out.";
    return is_probable(report)
               ? "Darker ground is likelier to hold an offender&#39;s home or other base. No "
                 "ground is ruled out."
               : "Search the darkest ground first. The colours rank the ground; they are not "
                 "chances.";
}

void write_maps(Markup *overview, Markup *close_up, const Report *report)
{
    Scene scene = report_scene(report);
    MarkedPlace *places = marked_places(report, &scene.place_count);
    View view =
        view_around(&scene.surface->grid, report->file->map.overview, MAP_WIDTH / MAP_ASPECT);

    scene.places = places;
    write_close_up(close_up, report, &scene);
    view.allowance = MAPS_BYTES - (size_t)lesser((double)close_up->length, MAPS_BYTES / 2.0);
    markup_add(overview, "<section id='map'>");

    MapNotes notes = draw_page_map(overview, &scene, &view, false);

    add_key(overview, report, &scene);
    markup_add(overview, "<p class='meaning'>%s", map_meaning(report));
    add_notes(overview, &notes);
    markup_add(overview, "</p></section>");
    host_free(places);
}

static const char *zones_meaning(const Report *report)
{
    if (is_forecast(report))
        return "Each zone is the least ground that holds the next event with that probability, if "
               "the series goes on, and includes the zones above it. The probabilities are the "
               "model&#39;s, and no promise.";
    if (report->file->several_sources)
        return "The model allows for several offenders or bases. Each zone is the least ground "
               "that holds the base behind any one event with that probability, and includes the "
               "zones above it. The probabilities are the model&#39;s, and no promise.";
    if (is_probable(report))
        return "Each zone is the least ground that holds the offender&#39;s base with that "
               "probability, and includes the zones above it. The probabilities are the "
               "model&#39;s: they do not allow for wrongly linked events, or for an offender who "
               "travels in from far away.";
    return "Each zone is the best-scoring ground of its size, and includes the zones above it. Its "
           "size is an amount of work, not the chance of finding anyone there. The profile assumes "
           "one offender who sets out from a home or other base among the events.";
}

static void add_starts(Markup *page, const Report *report)
{
    const CaseFile *file = report->file;

    markup_add(page, "<h3>Places to start</h3><table class='prose starts'>");
    for (int i = 0; i < file->map.start_count; i++)
    {
        markup_add(page, "<tr><th style='width:2em'><b>%c</b></th><td>", 'A' + i);
        if (add_whereabouts(page, report_frame(report), &file->starts[i]))
            markup_add(page, "</td><td>");
        markup_add(page, "%s</td></tr>", position_words(report, file->map.starts[i]).text);
    }
    markup_add(page, "</table>");
}

void write_zones(Markup *page, const Report *report)
{
    const SearchMap *map = &report->file->map;
    const CasePeople *people = &report->file->people;
    bool probable = is_probable(report);

    begin_section(page, "zones", probable ? "Probability zones" : "Search zones",
                  zones_meaning(report));
    markup_add(page, "<table><thead><tr><th>Zone</th><th>%s</th>%s</tr></thead>",
               probable ? "Area" : "Share of the series&#39; ground",
               people->count == 0    ? ""
               : is_forecast(report) ? "<th>Listed places inside</th>"
                                     : "<th>Listed people inside</th>");
    for (int zone = 0; zone < SEARCH_ZONES; zone++)
    {
        if (!zone_is_shown(&map->zones, zone))
            continue;
        markup_add(page, "<tr><th>%s%s</th><td>%s</td>", swatch_words(zone).text,
                   zone_words(report, zone).text,
                   probable ? area_words(report_frame(report), map->zones.areas[zone]).text
                            : percent_words(map->zones.areas[zone] / map->ground).text);
        if (people->count > 0)
            markup_add(page, "<td>%s of %s</td>", number_words((double)people->within[zone]).text,
                       number_words((double)people->count).text);
        markup_add(page, "</tr>");
    }
    markup_add(page, "</table>");
    if (probable && map->has_gaps)
        markup_add(page,
                   "<p class='aside'>The probabilities give no chance to the grey ground.</p>");
    if (report->file->request->prior.apply)
        markup_add(page, "<p class='aside'>The map is weighted by what else the analyst knows of "
                         "the ground. Addresses are ranked without that.</p>");
    if (map->start_count > 1)
        add_starts(page, report);
    markup_add(page, "</section>");
}
