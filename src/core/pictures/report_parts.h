/*
 * Private to the report: its sections, in the order of the page, and the phrases that they share.
 */
#ifndef GEOPROF_REPORT_PARTS_H
#define GEOPROF_REPORT_PARTS_H

#include "core/pictures/dates.h"
#include "core/pictures/palette.h"
#include "core/pictures/report.h"

#define SIGNIFICANT 0.05
#define DASH "&#8211;"

enum
{
    MAX_TITLE_CHARACTERS = 200,
    MAX_NAME_CHARACTERS = 48, /* of a person, street or event within a sentence */
    FIRST_PEOPLE = 15
};

void write_heading(Markup *page, const Report *report);
void write_answers(Markup *page, const Report *report);
void write_maps(Markup *overview, Markup *close_up, const Report *report);
void write_long_notes(Markup *page, const Report *report);
void write_zones(Markup *page, const Report *report);
void write_times(Markup *page, const Report *report);
void write_growth(Markup *page, const Report *report);
void write_influence(Markup *page, const Report *report);
void write_sensitivity(Markup *page, const Report *report);
void write_chance(Markup *page, const Report *report);
void write_method(Markup *page, const Report *report);

/* These tables stop once they have added about `room` bytes. */
size_t write_first_people(Markup *page, const Report *report, size_t room); /* returns how many */
void write_events(Markup *page, const Report *report, size_t room);
void write_other_people(Markup *page, const Report *report, size_t first, size_t room);

/* The scene of the report's map, without its places. */
Scene report_scene(const Report *report);

const char *report_title(const Report *report);
bool is_forecast(const Report *report);
bool is_probable(const Report *report);
const Frame *report_frame(const Report *report);

/* Opens a section with its heading, and says what it means and does not mean. */
void begin_section(Markup *page, const char *name, const char *heading, const char *meaning);

/* Ends a section whose study would be too slow. */
void leave_out(Markup *page);

/* Users' text, set apart so that its direction does not affect what is around it. */
void add_name(Markup *page, const char *text, int limit);

/* The event's id, or else its place in the array. */
void add_event_name(Markup *page, const Report *report, int ordinal);

/* The person's id, or else the label of their one address. */
const char *person_name(const CasePerson *person);
void add_person_name(Markup *page, const CasePerson *person, int limit);

/* "Mill Lane, near High Street, in Eastside". False, and nothing, if it has no name. */
bool add_whereabouts(Markup *page, const Frame *frame, const Whereabouts *whereabouts);

/* In degrees. False if the coordinates are not on the earth. */
bool to_lonlat(const Report *report, Point point, Point *lonlat);

/* "longitude -73.95000, latitude 40.65000", or x and y. */
Words position_words(const Report *report, Point point);

/* Whether a zone holds ground that no better one does. */
bool zone_is_shown(const SearchZones *zones, int zone);
Words swatch_words(int zone);

/* "Best 0.5 km²", or "50% zone". */
Words zone_words(const Report *report, int zone);

#endif
