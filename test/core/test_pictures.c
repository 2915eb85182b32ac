#include <string.h>

#include "core/models/profile.h"
#include "core/pictures/dates.h"
#include "core/pictures/report.h"
#include "core/pictures/view.h"
#include "harness.h"

#define CHECK_TEXT(actual, expected)                                                               \
    CHECK_THAT(strcmp(actual, expected) == 0, "%s is not %s", actual, expected)

static const char *escaped(const char *text, int limit)
{
    Markup markup = {0};

    markup_add(&markup, "%s", "");
    markup_text(&markup, text, limit);
    return markup.text;
}

TEST(text_is_escaped_and_cut)
{
    CHECK_TEXT(escaped("<a b='c'>&", 99), "&#60;a b=&#39;c&#39;&#62;&#38;");
    CHECK_TEXT(escaped("\xC3\xAB\xE2\x82\xAC\xF0\x9F\x98\x80", 3), "&#235;&#8364;&#128512;");
    CHECK_TEXT(escaped("abcd", 3), "ab&#8230;");
    /* An overlong '<', a surrogate, and a character cut short. */
    CHECK_TEXT(escaped("\xC0\xBC\xED\xA0\x80\xE2\x82", 99), "&#65533;&#65533;&#65533;");
}

TEST(any_bytes_become_harmless_ascii)
{
    Random random = random_stream(1, 0);

    for (int trial = 0; trial < 5000; trial++)
    {
        char text[12] = {0};

        for (size_t i = 0; i + 1 < sizeof text; i++)
            text[i] = (char)(int)(256 * random_uniform(&random));
        for (const char *at = escaped(text, 8); *at; at++)
            CHECK(*at >= ' ' && *at <= '~' && !strchr("<>'\"\\", *at) &&
                  (*at != '&' || at[1] == '#'));
    }
}

TEST(figures_read_as_people_write_them)
{
    Frame metres = {.srid = 32618};

    CHECK_TEXT(number_words(999.7).text, "1,000");
    CHECK_TEXT(number_words(12345678).text, "12,345,678");
    CHECK_TEXT(length_words(&metres, 999.7).text, "1&#160;km");
    CHECK_TEXT(area_words(&metres, 2.5e6).text, "2.5&#160;km&#178;");
    CHECK_TEXT(percent_words(0.0004).text, "0.04%");
    CHECK_TEXT(percent_words(0.09996).text, "10%");
}

TEST(a_path_is_clipped_and_loses_only_points_on_its_line)
{
    Crs crs = crs_plain();
    /* One pixel a unit, with (0, 0) at the upper left. */
    View view = {.frame = frame_nominal(&crs, (Point){0, 0}),
                 .middle = {360, -150},
                 .pixels_a_metre = 1,
                 .width = 720,
                 .height = 300};
    Point line[] = {{-50, -10}, {10, -10}, {20, -10}, {15, -10}, {15, 10}, {35, -10}};
    Markup path = {0};

    path_line(&path, &view, line, 6, SIZE_MAX);
    CHECK_TEXT(path.text, "M0 40h80h-20v-40M100 0l40 40");
}

TEST(dates_read_as_people_write_them)
{
    Words label;

    /* 2000 was a leap year, and began on a Saturday. */
    CHECK_TEXT(date_words(59).text, "29&#160;Feb&#160;2000");
    CHECK_TEXT(window_words((TimeWindow){-0.25, -0.125, false}).text,
               "Fri&#160;31&#160;Dec&#160;1999, 18:00 to 21:00");
    CHECK(next_tick(10, 120, &label) == 31);
    CHECK_TEXT(label.text, "Feb 2000");
    CHECK(next_tick(-400, 1500, &label) == -365);
    CHECK_TEXT(label.text, "1999");
}

enum
{
    CASE_EVENTS = 5
};

/* A dated series with one address and one named street. */
typedef struct
{
    Particulars particulars[CASE_EVENTS + 1];
    Element elements[CASE_EVENTS];
    EventCaption captions[CASE_EVENTS];
    RawSeries series;
    Events events;
    ProfileOptions options;
    Address address;
    AddressBook book;
    Gazetteer basemap;
    CaseRequest request;
    CaseFile file;
} SmallCase;

static SmallCase *small_case(void)
{
    static const Point points[CASE_EVENTS] = {{0, 0}, {90, 10}, {40, 70}, {40, 70}, {55, 20}};
    SmallCase *small = NEW_ZEROED(SmallCase, 1);
    Shape street = {0};
    Point *ends = shape_add(&street, PART_LINE, 2);

    ends[0] = (Point){-500, 40};
    ends[1] = (Point){500, 45};
    gazetteer_add(&small->basemap, &street, "High <Street>");
    for (int i = 0; i <= CASE_EVENTS; i++)
        small->particulars[i] = (Particulars){.occurred = i * i, .until = NAN};
    small->particulars[CASE_EVENTS].label = "Mill & Co";
    small->events = plain_events(points, CASE_EVENTS);
    small->events.particulars = small->particulars;
    small->series = (RawSeries){.elements = small->elements,
                                .particulars = small->particulars,
                                .element_count = CASE_EVENTS};
    small->options = profile_defaults();
    small->address = (Address){.at = {40, 40}, .weight = 1};
    small->book = (AddressBook){&small->address, 1, &small->particulars[CASE_EVENTS]};
    small->request = (CaseRequest){.series = &small->series,
                                   .events = &small->events,
                                   .frame = &small->events.frame,
                                   .model = profile_model(&small->options),
                                   .grid = {.cells = 60},
                                   .addresses = &small->book,
                                   .basemap = &small->basemap};
    return small;
}

static Markup page_of(SmallCase *small)
{
    Markup page = {0};

    study_case(&small->request, &small->file);
    write_report(&page, &(Report){.file = &small->file,
                                  .findings = &(CaseFindings){0},
                                  .captions = small->captions,
                                  .outlines = &(Shape){0},
                                  .crs = crs_plain()});
    return page;
}

TEST_ALLOCATIONS(a_page_is_written_whole)
{
    SmallCase *small = small_case();
    Surface surface;

    CHECK(model_surface(small->request.model, &small->events, &small->request.grid, SCALE_RELATIVE,
                        &surface));
    small->request.surface = &surface;

    Markup page = page_of(small);

    CHECK(strstr(page.text, ">1. Mill &#38; Co<") && strstr(page.text, ">3, 4<"));
    CHECK(strstr(page.text, ">High &#60;Street&#62;</text>"));
    CHECK(strlen(page.text) == page.length && strstr(page.text, "</body></html>"));
}

TEST(a_page_of_a_model_has_the_studies)
{
    Markup page = page_of(small_case());

    CHECK(strstr(page.text, "999 random series of 4 sites"));
    CHECK(strstr(page.text, "<th>Event 5</th>"));
    CHECK(strstr(page.text, "<b>3 events</b>, to 5&#160;Jan&#160;2000"));
}
