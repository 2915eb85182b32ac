#include <string.h>

#include "core/pictures/report.h"
#include "core/pictures/svg.h"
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
                 .height = 300};
    Point line[] = {{-50, -10}, {10, -10}, {20, -10}, {15, -10}, {15, 10}, {35, -10}};
    Markup path = {0};

    path_line(&path, &view, line, 6, SIZE_MAX);
    CHECK_TEXT(path.text, "M0 40h80h-20v-40M100 0l40 40");
}

static Scene small_scene(Method *method, Surface *surface, Events *events)
{
    static const Point points[] = {{0, 0}, {90, 10}, {40, 70}, {40, 70}, {55, 20}};
    Scene scene = {.surface = surface, .events = events, .crs = crs_plain()};
    ShownPlace *place = NEW_ZEROED(ShownPlace, 1);
    RankedPlace *ranked_place = NEW(RankedPlace, 1);

    *events = plain_events(points, 5);
    *method = (Method){.options = profile_defaults(), .grid = {.cells = 60}};
    CHECK(model_fit(profile_model(&method->options), events, &method->fit));
    fit_plan_map(&method->fit, &method->grid);
    method->plan = *fit_profile_plan(&method->fit);
    *surface = profile_surface(events, &method->plan, SCALE_RELATIVE);
    *place = (ShownPlace){shape_of_box(0, (Box){30, 30, 50, 50}), "Mill & Co"};
    *ranked_place = place_on_surface(surface, &place->shape, 1);
    rank_places(ranked_place, 1);
    scene.places = place;
    scene.ranked = ranked_place;
    scene.place_count = scene.ranked_count = 1;
    scene.basemap = shape_of_box(0, (Box){-500, 5, 60, 60});
    return scene;
}

TEST_ALLOCATIONS(a_map_and_a_page_are_written_whole)
{
    Method method;
    Surface surface;
    Events events;
    Report report = {.scene = small_scene(&method, &surface, &events)};
    Markup svg = {0};
    Markup page = {0};

    draw_svg(&svg, &report.scene);
    write_report(&page, &report);
    CHECK(strstr(svg.text, ">Mill &#38; Co<") && strstr(svg.text, ">3, 4<"));
    CHECK(strlen(page.text) == page.length && strstr(page.text, "</body></html>"));
}

TEST(a_page_with_its_method_has_the_studies)
{
    Method method;
    Surface surface;
    Events events;
    Report report = {.scene = small_scene(&method, &surface, &events), .method = &method};
    Markup page = {0};

    write_report(&page, &report);
    CHECK(strstr(page.text, "999 random series of 4 sites"));
    CHECK(strstr(page.text, "<th>Event 5</th>"));
}
