#include "core/pictures/heat.h"
#include "core/pictures/report_parts.h"

/* In metres. A point is on a street within the first, and a street past the second is no help. */
#define ON_STREET 60
#define NEAR_STREET 400

#define WGS_84 4326

bool is_forecast(const Report *report)
{
    const CaseRequest *request = report->file->request;

    return !request->surface && request->model.kind->meaning == MEANING_NEXT_EVENT_DENSITY;
}

bool is_probable(const Report *report)
{
    return report->file->mapped && report->file->map.meaning != MEANING_PRIORITY;
}

const Frame *report_frame(const Report *report)
{
    return report->file->request->frame;
}

void begin_section(Markup *page, const char *name, const char *heading, const char *meaning)
{
    markup_add(page, "<section id='%s'><h2>%s</h2><p class='meaning'>%s</p>", name, heading,
               meaning);
}

void leave_out(Markup *page)
{
    markup_add(page, "<p>Left out, because it would take long for a series, model or map of this "
                     "size. An analyst can run it separately.</p></section>");
}

void add_name(Markup *page, const char *text, int limit)
{
    markup_add(page, "<bdi>");
    markup_text(page, text, limit);
    markup_add(page, "</bdi>");
}

void add_event_name(Markup *page, const Report *report, int ordinal)
{
    EventCaption caption = report->captions ? report->captions[ordinal - 1] : (EventCaption){0};

    if (caption.id)
        add_name(page, caption.id, MAX_NAME_CHARACTERS);
    else
        markup_add(page, "%d", ordinal);
    if (caption.id && caption.number > 0)
        markup_add(page, " (no.&#160;%d)", caption.number);
}

const char *person_name(const CasePerson *person)
{
    const Particulars *particulars = person->addresses->particulars;

    return particulars->id && *particulars->id ? particulars->id : particulars->label;
}

void add_person_name(Markup *page, const CasePerson *person, int limit)
{
    const char *name = person_name(person);

    add_name(page, name ? name : words_of("Place %d", person->addresses->ordinal).text, limit);
}

bool add_whereabouts(Markup *page, const Frame *frame, const Whereabouts *whereabouts)
{
    if (whereabouts->street)
    {
        if (whereabouts->street_distance > ON_STREET)
            markup_add(page, "%s from ", length_words(frame, whereabouts->street_distance).text);
        add_name(page, whereabouts->street, MAX_NAME_CHARACTERS);
    }
    if (whereabouts->cross_street && whereabouts->cross_street_distance <= NEAR_STREET)
    {
        markup_add(page, ", near ");
        add_name(page, whereabouts->cross_street, MAX_NAME_CHARACTERS);
    }
    if (whereabouts->district)
    {
        markup_add(page, "%s", whereabouts->street ? ", in " : "");
        add_name(page, whereabouts->district, MAX_NAME_CHARACTERS);
    }
    return whereabouts->street || whereabouts->district;
}

bool to_lonlat(const Report *report, Point point, Point *lonlat)
{
    *lonlat = frame_wrap(report_frame(report), point);
    if (report->crs.srid != 0 && report->crs.srid != WGS_84)
        report->reproject(lonlat, 1, report->crs.srid, WGS_84);
    return report->crs.srid != 0 && isfinite(lonlat->x + lonlat->y);
}

Words position_words(const Report *report, Point point)
{
    const Frame *frame = report_frame(report);
    Point at;

    if (to_lonlat(report, point, &at))
        return words_of("longitude&#160;%.5f, latitude&#160;%.5f", at.x, at.y);
    at = frame_wrap(frame, point);
    return words_of("x&#160;%.8g, y&#160;%.8g", at.x, at.y);
}

bool zone_is_shown(const SearchZones *zones, int zone)
{
    return zones->areas[zone] > (zone > 0 ? zones->areas[zone - 1] : 0);
}

Words swatch_words(int zone)
{
    return words_of("<span class='swatch' style='background:%s'></span>", shade_colours[zone]);
}

Words zone_words(const Report *report, int zone)
{
    const SearchZones *zones = &report->file->map.zones;

    if (is_probable(report))
        return words_of("%g%% zone", 100 * zones->levels[zone]);
    return words_of("Best %.60s", area_words(report_frame(report), zones->areas[zone]).text);
}
