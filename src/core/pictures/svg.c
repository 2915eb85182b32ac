#include "core/pictures/svg.h"

#include "core/pictures/basemap.h"
#include "core/pictures/heat.h"
#include "core/pictures/map_names.h"
#include "core/pictures/marks.h"
#include "core/pictures/palette.h"

#define PLATE "fill='#fff' fill-opacity='.88' rx='3'"
#define TEXT_STYLE "font-family='" FONTS "' font-size='12' fill='" COLOUR_TEXT "'"

/* Labels for a phone are laid out on a map this many times narrower. */
#define NARROWING 1.8

enum
{
    LEGEND_HEIGHT = 60,
    NOTE_HEIGHT = 15,
    SWATCH_WIDTH = 70,
    PAPER_MARGIN = 12,
    THUMBNAIL_SITES = 150
};

/* The longest of 1, 2 and 5 times a power of ten that fits. Returns the space that it takes. */
static Box draw_scale_bar(Markup *svg, const View *view)
{
    double most = 0.21 * view->width / view->pixels_a_metre;
    double power = pow(10, floor(log10(most)));
    double metres = power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
    double length = metres * view->pixels_a_metre;
    double top = view->height - 38;

    markup_add(svg,
               "<g class='scale'><rect x='8' y='%g' width='%.1f' height='30' " PLATE "/>"
               "<path d='M16 %gv5h%.1fv-5' fill='none' stroke='" COLOUR_TEXT
               "' stroke-width='1.5'/>"
               "<text x='%.1f' y='%g' text-anchor='middle'>%s</text></g>",
               top, length + 16, top + 18, length, 16 + length / 2, top + 15,
               length_words(&view->frame, metres).text);
    return (Box){8, top, length + 24, top + 30};
}

/* Degrees clockwise from up of the meridian through the middle. NaN if there is no telling. */
static double north_angle(const View *view, const Scene *scene)
{
    const Grid *grid = &scene->surface->grid;
    const Crs *crs = &scene->crs;
    Point at = view->frame.middle;
    double step = 10 / crs->unit;
    Point probes[] = {at, {at.x + step, at.y}, {at.x, at.y + step}};

    if (grid->frame.ground != GROUND_PLANE)
        return 0;
    if (!crs->unproject || !crs->unproject(crs, probes, 3))
        return NAN;

    Point east = {remainder(probes[1].x - probes[0].x, 2 * M_PI),
                  remainder(probes[2].x - probes[0].x, 2 * M_PI)};
    double rise = east.x * (probes[2].y - probes[0].y) - east.y * (probes[1].y - probes[0].y);
    double size = copysign(step / hypot(east.x, east.y), rise);
    Point north = frame_to_page(&view->frame, (Point){at.x - east.y * size, at.y + east.x * size});

    return atan2(north.x, north.y) * 180 / M_PI;
}

static Box draw_north(Markup *svg, const View *view, const Scene *scene)
{
    double angle = north_angle(view, scene);

    markup_add(svg,
               "<g class='north' transform='translate(%g 33)'>"
               "<rect x='-18' y='-25' width='36' height='50' " PLATE "/>"
               "<text y='-11' text-anchor='middle' %s</text>"
               "<path transform='translate(0 8) rotate(%.1f)' d='M0-13 7 11 0 6-7 11z'/></g>",
               view->width - 26, isnan(angle) ? "font-size='10'>grid N" : "font-weight='bold'>N",
               isnan(angle) ? 0 : angle);
    return (Box){view->width - 44, 8, view->width - 8, 58};
}

static void draw_shade_legend(Markup *svg, const double *levels)
{
    markup_add(svg,
               "<text y='20'><tspan font-weight='bold'>Hit score:</tspan> the share of the area "
               "searched, best first, to reach a spot</text>");
    for (int i = 0; i < SHADES; i++)
        markup_add(svg,
                   "<rect x='%d' y='28' width='%d' height='14' fill='%s'/>"
                   "<text x='%d' y='57' text-anchor='%s'>%g%%</text>",
                   i * SWATCH_WIDTH, SWATCH_WIDTH, shade_colours[i], (i + 1) * SWATCH_WIDTH,
                   i + 1 < SHADES ? "middle" : "end", i + 1 < SHADES ? 100 * levels[i] : 100);
    markup_add(svg,
               "<rect x='.5' y='28' width='%d' height='14' fill='none' stroke='#999'/>"
               "<text y='57' font-size='10'>first</text>",
               SHADES * SWATCH_WIDTH);
}

static void draw_key(Markup *svg, const Scene *scene)
{
    static const char *const names[] = {"Event", "Place", "Best cell", "Not scored"};
    bool shown[] = {scene->events != NULL, scene->place_count > 0, true, true};

    for (int i = 0, slot = 0; i < 4; i++)
    {
        Point at = {520 + 104 * (slot % 2), slot < 2 ? 24 : 46};

        if (!shown[i])
            continue;
        if (i <= SYMBOL_PEAK)
            draw_symbol(svg, (Symbol)i, at);
        else
            markup_add(svg,
                       "<rect x='%g' y='%g' width='12' height='12' fill='" COLOUR_UNSCORED
                       "' stroke='#999'/>",
                       at.x - 6, at.y - 6);
        markup_add(svg, "<text x='%g' y='%g'>%s</text>", at.x + 13, at.y + 4, names[i]);
        slot++;
    }
}

static void note_if(MapNotes *notes, bool applies, Words line)
{
    if (applies)
        notes->lines[notes->count++] = line;
}

static void note_marks(MapNotes *notes, const Marks *marks, bool close_up)
{
    size_t places_off_map = marks->scene->place_count - marks->places_on_map;

    note_if(notes, !close_up && marks->sites_off_map > 0,
            words_of("Off the map: %s.", count_words(marks->sites_off_map, "event site").text));
    note_if(notes, !close_up && places_off_map > 0,
            words_of("Off the map: %s.", count_words(places_off_map, "place").text));
    note_if(notes, marks->site_stride > 1,
            words_of("One event site in %zu is drawn.", marks->site_stride));
    note_if(notes, marks->places_on_map > marks->place_count,
            words_of("The best %zu of %s on the map are drawn.", marks->place_count,
                     count_words(marks->places_on_map, "place").text));
}

static bool draw_zones(Markup *svg, const View *view, const Scene *scene)
{
    markup_add(svg, "<rect width='%g' height='%g' fill='%s'/>", view->width, view->height,
               scene->goes_on ? COLOUR_BEYOND_ZONES : COLOUR_UNSCORED);
    return scene->start_count > 0 &&
           draw_heat(svg, view, scene->surface, scene->thresholds, scene->smooth);
}

static void draw_border(Markup *svg, const View *view)
{
    markup_add(svg, "<rect x='.5' y='.5' width='%g' height='%g' fill='none' stroke='#999'/>",
               view->width - 1, view->height - 1);
}

/* All that does not change with the size of the labels. */
static MapNotes draw_ground(Markup *svg, const View *view, const Marks *marks, bool close_up)
{
    MapNotes notes = {0};

    note_if(&notes, draw_zones(svg, view, marks->scene),
            words_of("The surface is too intricate to draw in full, so it is sampled."));
    note_if(&notes, draw_basemap(svg, view, marks->scene->basemap),
            words_of("The base map is too dense to draw in full; its longest lines are shown."));
    note_if(&notes, view->stretched,
            words_of("Shapes and the scale are true only at the middle of so wide a map."));
    note_marks(&notes, marks, close_up);
    draw_minor_marks(svg, view, marks);
    draw_border(svg, view);
    return notes;
}

/* False if there was no room for some label. */
static bool draw_lettering(Markup *svg, const View *view, const Marks *marks)
{
    const Scene *scene = marks->scene;
    Sheet sheet = {.svg = svg, .view = view};
    Point centre = {view->width / 2, view->height / 2};

    sheet_take(&sheet, draw_scale_bar(svg, view));
    sheet_take(&sheet, draw_north(svg, view, scene));

    bool all = draw_labelled_marks(&sheet, marks);

    draw_map_names(&sheet, scene->basemap,
                   scene->start_count > 0 ? view_point(view, scene->starts[0]) : centre);
    host_free(sheet.taken);
    return all;
}

static View whole_view(const Scene *scene)
{
    size_t count = scene->events ? (size_t)scene->events->site_count : 0;
    Point *sites = NEW(Point, count);

    for (size_t i = 0; i < count; i++)
    {
        sites[i] = scene_site(scene, i);
        host_tick_at(i);
    }

    View view = view_of(&scene->surface->grid, sites, count);

    host_free(sites);
    return view;
}

void draw_svg(Markup *svg, const Scene *scene, const double *levels)
{
    View view = whole_view(scene);
    Marks marks = marks_in_view(scene, &view);
    Markup ground = {0};
    MapNotes notes = draw_ground(&ground, &view, &marks, false);

    note_if(&notes, !draw_lettering(&ground, &view, &marks),
            words_of("There is no room for some labels."));
    note_if(&notes, true,
            words_of("A profile orders a search. It is not evidence against anyone."));

    double width = view.width + 2 * PAPER_MARGIN;
    double height = view.height + LEGEND_HEIGHT + NOTE_HEIGHT * notes.count + 2 * PAPER_MARGIN + 4;

    /* The inner svg cuts off what reaches past the map's edge. */
    markup_add(
        svg,
        "<svg xmlns='http://www.w3.org/2000/svg' class='map' role='img' "
        "aria-label='Geographic profile' width='%g' height='%g' viewBox='%d %d %g %g' " TEXT_STYLE
        "><rect x='%d' y='%d' width='%g' height='%g' fill='#fff'/>"
        "<svg class='ground' width='%g' height='%g'>%s</svg>"
        "<g class='legend' transform='translate(0 %g)'>",
        width, height, -PAPER_MARGIN, -PAPER_MARGIN, width, height, -PAPER_MARGIN, -PAPER_MARGIN,
        width, height, view.width, view.height, ground.text, view.height);
    draw_shade_legend(svg, levels);
    draw_key(svg, scene);
    for (int i = 0; i < notes.count; i++)
        markup_add(
            svg, "<text class='note' y='%d' font-size='11' fill='" COLOUR_QUIET_TEXT "'>%s</text>",
            LEGEND_HEIGHT + NOTE_HEIGHT * (i + 1), notes.lines[i].text);
    markup_add(svg, "</g></svg>");
    host_free(ground.text);
    host_free(marks.sites);
}

MapNotes draw_page_map(Markup *page, const Scene *scene, const View *view, bool close_up)
{
    View narrow = view_resized(view, view->width / NARROWING);
    Marks marks = marks_in_view(scene, view);

    markup_add(page,
               "<svg class='map' role='img' aria-label='%s' viewBox='0 0 %g %g' " TEXT_STYLE
               "><svg class='ground' width='%g' height='%g'>",
               close_up ? "Map of the ground around the best place" : "Map of the series",
               view->width, view->height, view->width, view->height);

    MapNotes notes = draw_ground(page, view, &marks, close_up);

    markup_add(page, "<g class='wide'>");
    note_if(&notes, !draw_lettering(page, view, &marks),
            words_of("There is no room for some labels."));
    markup_add(page, "</g></svg><g class='narrow' display='none' transform='scale(%g)'>",
               NARROWING);
    draw_lettering(page, &narrow, &marks);
    markup_add(page, "</g></svg>");
    host_free(marks.sites);
    return notes;
}

void draw_thumbnail(Markup *page, const Scene *scene, const View *view)
{
    size_t sites = (size_t)scene->events->site_count;
    Point best = view_point(view, scene->starts[0]);

    markup_add(page,
               "<svg class='thumbnail' role='img' aria-label='Map of part of the series' "
               "viewBox='0 0 %g %g'>",
               view->width, view->height);
    draw_zones(page, view, scene);
    markup_add(page,
               "<path stroke='" COLOUR_EVENT "' stroke-width='3.6' stroke-linecap='round' d='");
    for (size_t i = 0; i < sites; i += sites / THUMBNAIL_SITES + 1)
    {
        Point pixel = view_point(view, scene_site(scene, i));

        if (view_holds(view, pixel))
            markup_add(page, "M%.1f %.1fh0", pixel.x, pixel.y);
    }
    markup_add(page, "'/>");
    if (view_holds(view, best))
        draw_symbol(page, SYMBOL_PEAK, best);
    draw_border(page, view);
    markup_add(page, "</svg>");
}
