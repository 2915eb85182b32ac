#include "core/pictures/svg.h"

#include "core/pictures/basemap.h"
#include "core/pictures/heat.h"
#include "core/pictures/marks.h"

#define UNSCORED "#e9ecef"
#define INK "#23272e"
#define PLATE "fill='#fff' fill-opacity='.88' rx='3'"

enum
{
    LEGEND_HEIGHT = 60,
    NOTE_HEIGHT = 15,
    MAX_NOTES = 10,
    SWATCH_WIDTH = 70
};

typedef enum
{
    MAP_ALONE,
    MAP_IN_PAGE,
    MAP_CLOSE_UP
} MapKind;

typedef struct
{
    Words lines[MAX_NOTES];
    int count;
} Notes;

/* The longest of 1, 2 and 5 times a power of ten that fits. Returns the space that it takes. */
static Box draw_scale_bar(Markup *svg, const View *view)
{
    double most = 150 / view->pixels_a_metre;
    double power = pow(10, floor(log10(most)));
    double metres = power * (most >= 5 * power ? 5 : most >= 2 * power ? 2 : 1);
    double length = metres * view->pixels_a_metre;
    double top = view->height - 38;

    markup_add(svg,
               "<g class='scale'><rect x='8' y='%g' width='%.1f' height='30' " PLATE "/>"
               "<path d='M16 %gv5h%.1fv-5' fill='none' stroke='" INK "' stroke-width='1.5'/>"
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
    Point north = frame_flatten(&view->frame, (Point){at.x - east.y * size, at.y + east.x * size});

    return atan2(north.x, north.y) * 180 / M_PI;
}

static Box draw_north(Markup *svg, const View *view, const Scene *scene)
{
    double angle = north_angle(view, scene);

    markup_add(svg,
               "<g class='north' transform='translate(%d 33)'>"
               "<rect x='-18' y='-25' width='36' height='50' " PLATE "/>"
               "<text y='-11' text-anchor='middle' %s</text>"
               "<path transform='translate(0 8) rotate(%.1f)' d='M0-13 7 11 0 6-7 11z'/></g>",
               MAP_WIDTH - 26, isnan(angle) ? "font-size='10'>grid N" : "font-weight='bold'>N",
               isnan(angle) ? 0 : angle);
    return (Box){MAP_WIDTH - 44, 8, MAP_WIDTH - 8, 58};
}

static void draw_shade_legend(Markup *svg)
{
    markup_add(svg,
               "<text y='20'><tspan font-weight='bold'>Hit score:</tspan> the share of the area "
               "searched, best first, to reach a spot</text>");
    for (int i = 0; i < SHADES; i++)
        markup_add(svg,
                   "<rect x='%d' y='28' width='%d' height='14' fill='%s'/>"
                   "<text x='%d' y='57' text-anchor='%s'>%g%%</text>",
                   i * SWATCH_WIDTH, SWATCH_WIDTH, heat_shades[i].colour, (i + 1) * SWATCH_WIDTH,
                   i + 1 < SHADES ? "middle" : "end", 100 * heat_shades[i].level);
    markup_add(svg,
               "<rect x='.5' y='28' width='%d' height='14' fill='none' stroke='#999'/>"
               "<text y='57' font-size='10'>first</text>",
               SHADES * SWATCH_WIDTH);
}

static void draw_key(Markup *svg, const Scene *scene)
{
    static const char *const names[] = {"Event", "ShownPlace", "Best cell", "Not scored"};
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
                       "<rect x='%g' y='%g' width='12' height='12' fill='" UNSCORED
                       "' stroke='#999'/>",
                       at.x - 6, at.y - 6);
        markup_add(svg, "<text x='%g' y='%g'>%s</text>", at.x + 13, at.y + 4, names[i]);
        slot++;
    }
}

static void note_if(Notes *notes, bool applies, Words line)
{
    if (applies)
        notes->lines[notes->count++] = line;
}

static void note_omissions(Notes *notes, const Scene *scene, Omissions omitted)
{
    note_if(notes, omitted.sites_off_map > 0,
            words_of("Off the map: %s.", count_words(omitted.sites_off_map, "event site").text));
    note_if(notes, omitted.places_off_map > 0,
            words_of("Off the map: %s.", count_words(omitted.places_off_map, "place").text));
    note_if(notes, omitted.site_stride > 1,
            words_of("One event site in %zu is drawn.", omitted.site_stride));
    note_if(notes, scene->ranked_count > scene->place_count,
            words_of("The best %zu of %s are drawn.", scene->place_count,
                     count_words(scene->ranked_count, "place").text));
    note_if(notes, omitted.labels_missing, words_of("There is no room for some labels."));
}

static Omissions draw_ground(Markup *svg, const View *view, const Scene *scene, const Point *sites,
                             Notes *notes)
{
    Markup furniture = {0};
    Box reserved[2];

    reserved[0] = draw_scale_bar(&furniture, view);
    reserved[1] = draw_north(&furniture, view, scene);
    markup_add(svg, "<rect width='%d' height='%g' fill='" UNSCORED "'/>", MAP_WIDTH, view->height);
    note_if(notes, draw_heat(svg, view, scene->surface),
            words_of("The surface is too intricate to draw in full, so it is sampled."));
    note_if(notes, draw_basemap(svg, view, &scene->basemap),
            words_of("The base map is too dense to draw in full; its longest lines are shown."));
    note_if(notes, view->stretched,
            words_of("Shapes and the scale are true only at the middle of so wide a map."));
    markup_add(svg, "%s<rect x='.5' y='.5' width='%d' height='%g' fill='none' stroke='#999'/>",
               furniture.text, MAP_WIDTH - 1, view->height - 1);
    host_free(furniture.text);
    return draw_marks(svg, view, scene, sites, reserved, 2);
}

static void draw_map(Markup *svg, const View *view, const Scene *scene, const Point *sites,
                     MapKind kind)
{
    Markup ground = {0};
    Notes notes = {0};
    Omissions omitted = draw_ground(&ground, view, scene, sites, &notes);
    int margin = kind == MAP_ALONE ? 12 : 0;
    int legend = kind == MAP_CLOSE_UP ? 0 : LEGEND_HEIGHT;

    if (kind == MAP_CLOSE_UP)
        omitted.sites_off_map = omitted.places_off_map = 0;
    note_omissions(&notes, scene, omitted);
    note_if(&notes, kind == MAP_ALONE,
            words_of("A profile orders a search. It is not evidence against anyone."));

    int width = MAP_WIDTH + 2 * margin;
    double height = view->height + legend + NOTE_HEIGHT * notes.count + 2 * margin + 4;

    /* The inner svg cuts off what reaches past the map's edge. */
    markup_add(svg,
               "<svg %sclass='map' role='img' aria-label='Geographic profile' width='%d' "
               "height='%g' viewBox='%d %d %d %g' font-family='" FONTS "' font-size='12' fill='" INK
               "'><rect x='%d' y='%d' width='%d' height='%g' fill='#fff'/>"
               "<svg class='ground' width='%d' height='%g'>%s</svg>"
               "<g class='legend' transform='translate(0 %g)'>",
               kind == MAP_ALONE ? "xmlns='http://www.w3.org/2000/svg' " : "", width, height,
               -margin, -margin, width, height, -margin, -margin, width, height, MAP_WIDTH,
               view->height, ground.text, view->height);
    if (legend > 0)
    {
        draw_shade_legend(svg);
        draw_key(svg, scene);
    }
    for (int i = 0; i < notes.count; i++)
        markup_add(svg, "<text class='note' y='%d' font-size='11' fill='#5a6270'>%s</text>",
                   legend + NOTE_HEIGHT * (i + 1), notes.lines[i].text);
    markup_add(svg, "</g></svg>");
    host_free(ground.text);
}

/* Also gives the events' sites in the surface's frame, to be freed. */
static View whole_view(const Scene *scene, Point **sites)
{
    size_t count = scene->events ? (size_t)scene->events->site_count : 0;

    *sites = NEW(Point, count);
    for (size_t i = 0; i < count; i++)
    {
        (*sites)[i] = frame_unwrap(&scene->surface->grid.frame, scene->events->sites[i].at);
        host_tick_at(i);
    }
    return view_of(&scene->surface->grid, *sites, count);
}

void draw_svg(Markup *svg, const Scene *scene)
{
    Point *sites = NULL;
    View view = whole_view(scene, &sites);

    draw_map(svg, &view, scene, sites, MAP_ALONE);
    host_free(sites);
}

void draw_page_maps(Markup *map, Markup *close_up, const Scene *scene)
{
    Point *sites = NULL;
    View view = whole_view(scene, &sites);
    View closer;

    /* Over a wide area the best 5% is too large to enlarge, and the events crowd the best 1%. */
    if (view_closer(&view, heat_core(scene->surface, 0.05), &closer) ||
        view_closer(&view, heat_core(scene->surface, 0.01), &closer))
    {
        closer.allowance /= 2;
        draw_map(close_up, &closer, scene, sites, MAP_CLOSE_UP);
        view.allowance -= (size_t)lesser((double)close_up->length, (double)closer.allowance);
    }
    draw_map(map, &view, scene, sites, MAP_IN_PAGE);
    host_free(sites);
}
