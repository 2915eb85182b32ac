#include "core/pictures/marks.h"

#include <stdio.h>

#include "core/pictures/palette.h"

enum
{
    MAX_NUMBERED_SITES = 150,
    PIXELS_A_SITE =
        12000, /* with less room, dots shrink and lines to labels would hide the zones */
    MAX_DRAWN_SITES = 2000,
    MAX_LABELLED_PLACES = 25,
    FIRST_PLACES = 3,
    MAX_PLACE_OUTLINE_BYTES = 15000
};

/* UTF-8, with room for more characters than a label shows. */
typedef struct
{
    char text[5 * MAP_LABEL_CHARACTERS];
} MapLabel;

void draw_symbol(Markup *svg, Symbol symbol, Point pixel)
{
    if (symbol == SYMBOL_EVENT || symbol == SYMBOL_SMALL_EVENT)
        markup_add(
            svg,
            "<circle class='event' cx='%.1f' cy='%.1f' fill='" COLOUR_EVENT "' stroke='#fff' %s/>",
            pixel.x, pixel.y,
            symbol == SYMBOL_EVENT ? "r='4' stroke-width='1.3'" : "r='2.6' stroke-width='.8'");
    else if (symbol == SYMBOL_PLACE)
        markup_add(svg,
                   "<rect class='place' x='%.1f' y='%.1f' width='8' height='8' fill='" COLOUR_PLACE
                   "' stroke='#fff' stroke-width='1.3'/>",
                   pixel.x - 4, pixel.y - 4);
    else
        markup_add(svg,
                   "<g class='peak' fill='none' transform='translate(%.1f %.1f)'>"
                   "<circle r='7.5' stroke='" COLOUR_EVENT "' stroke-width='3.6'/>"
                   "<circle r='7.5' stroke='#fff' stroke-width='2'/></g>",
                   pixel.x, pixel.y);
}

Point scene_site(const Scene *scene, size_t site)
{
    return frame_unwrap(&scene->surface->grid.frame, scene->events->sites[site].at);
}

Marks marks_in_view(const Scene *scene, const View *view)
{
    size_t sites = scene->events ? (size_t)scene->events->site_count : 0;
    Marks marks = {.scene = scene, .sites = NEW(size_t, sites)};

    for (size_t i = 0; i < sites; i++)
    {
        if (view_holds(view, view_point(view, scene_site(scene, i))))
            marks.sites[marks.site_count++] = i;
        host_tick_at(i);
    }
    marks.sites_off_map = sites - marks.site_count;
    marks.site_stride = (marks.site_count + MAX_DRAWN_SITES - 1) / MAX_DRAWN_SITES;
    for (size_t i = 0; i < scene->place_count; i++)
    {
        if (view_holds(view, view_point(view, scene->places[i].at)) &&
            marks.places_on_map++ < MAX_DRAWN_PLACES)
            marks.places[marks.place_count++] = i;
        host_tick_at(i);
    }
    return marks;
}

static const MarkedPlace *drawn_place(const Marks *marks, size_t index)
{
    return &marks->scene->places[marks->places[index]];
}

static bool is_labelled(const Marks *marks, size_t index)
{
    return index < MAX_LABELLED_PLACES && !drawn_place(marks, index)->minor;
}

static size_t numbered_sites(const Marks *marks)
{
    return marks->site_count <= MAX_NUMBERED_SITES ? marks->site_count : 0;
}

static bool is_crowded(const Marks *marks, const View *view)
{
    return (double)marks->site_count * PIXELS_A_SITE > view->width * view->height;
}

static Point site_pixel(const Marks *marks, const View *view, size_t index)
{
    return view_point(view, scene_site(marks->scene, marks->sites[index]));
}

/* Strokes path data over a white rim, so that it shows on any shade, and frees it. */
static void draw_rimmed(Markup *svg, const char *name, Markup *data, const char *ink, int width)
{
    if (data->length > 0)
        markup_add(svg,
                   "<g " PATH_TRANSFORM " fill='none' stroke-linecap='round'>"
                   "<path stroke='#fff' stroke-opacity='.8' stroke-width='%d' d='%s'/>"
                   "<path class='%s' stroke='%s' stroke-width='%d' d='%s'/></g>",
                   width + 4, data->text, name, ink, width, data->text);
    host_free(data->text);
}

void draw_minor_marks(Markup *svg, const View *view, const Marks *marks)
{
    Markup specks = {0};
    Markup outlines = {0};
    Markup dots = {0};

    for (size_t i = numbered_sites(marks); i < marks->site_count; i += marks->site_stride)
    {
        Point pixel = site_pixel(marks, view, i);

        markup_add(&specks, "M%.0f %.0fh0", pixel.x * PATH_STEPS, pixel.y * PATH_STEPS);
    }
    for (size_t i = 0; i < marks->place_count; i++)
    {
        const Shape *shape = &drawn_place(marks, i)->outline;
        Point pixel = view_point(view, drawn_place(marks, i)->at);

        for (size_t part = 0; part < shape->part_count; part++)
        {
            path_line(&outlines, view, shape->points + shape->parts[part].first,
                      shape->parts[part].count, MAX_PLACE_OUTLINE_BYTES);
            host_tick_at(part);
        }
        if (!is_labelled(marks, i))
            markup_add(&dots, "M%.0f %.0fh6v6h-6z", pixel.x * PATH_STEPS - 3,
                       pixel.y * PATH_STEPS - 3);
    }
    draw_rimmed(svg, "specks", &specks, COLOUR_EVENT, marks->site_count > 1000 ? 8 : 12);
    draw_rimmed(svg, "outlines", &outlines, COLOUR_PLACE, 6);
    draw_rimmed(svg, "later-places", &dots, COLOUR_PLACE, 8);
}

static void put_mark(Sheet *sheet, Symbol symbol, Point pixel)
{
    double radius = symbol == SYMBOL_PEAK ? 1.7 * MARK_RADIUS : MARK_RADIUS;

    draw_symbol(sheet->svg, symbol, pixel);
    sheet_take(sheet, box_around(pixel, radius, radius));
}

static MapLabel event_label(const Scene *scene, int ordinal)
{
    const EventCaption *caption = scene->captions ? &scene->captions[ordinal - 1] : NULL;
    MapLabel label;

    if (caption && caption->number == 0 && caption->id)
        (void)snprintf(label.text, sizeof label.text, "%s", caption->id);
    else
        (void)snprintf(label.text, sizeof label.text, "%d",
                       caption && caption->number > 0 ? caption->number : ordinal);
    return label;
}

static int last_ordinal(const Events *events, size_t site)
{
    size_t i = (size_t)events->count - 1;

    for (; (size_t)events->items[i].site != site; i--)
        host_tick_at(i);
    return events->items[i].ordinal;
}

/* "4" for one event, "4, 9" for two at a site, and "4 (+5)" for more. */
static bool label_site(Sheet *sheet, const Marks *marks, size_t index)
{
    const Scene *scene = marks->scene;
    const Site *site = &scene->events->sites[marks->sites[index]];
    MapLabel first = event_label(scene, site->ordinal);
    char text[2 * sizeof first.text + 16];

    if (site->count == 2)
        (void)snprintf(text, sizeof text, "%s, %s", first.text,
                       event_label(scene, last_ordinal(scene->events, marks->sites[index])).text);
    else
        (void)snprintf(text, sizeof text, "%s (+%d)", first.text, site->count - 1);
    return put_label(sheet, site_pixel(marks, sheet->view, index),
                     site->count > 1 ? text : first.text, COLOUR_EVENT);
}

static bool label_places(Sheet *sheet, const Marks *marks, size_t first, size_t end)
{
    bool all = true;

    for (size_t i = first; i < end && i < marks->place_count; i++)
    {
        const MarkedPlace *place = drawn_place(marks, i);
        Words rank = words_of("%d. ", place->rank);
        Words unnamed = words_of("Place %d", place->ordinal);
        MapLabel label;

        (void)snprintf(label.text, sizeof label.text, "%.13s%.120s", place->rank ? rank.text : "",
                       place->label ? place->label : unnamed.text);
        if (!place->minor)
            all &= is_labelled(marks, i) &&
                   put_label(sheet, view_point(sheet->view, place->at), label.text, COLOUR_PLACE);
    }
    return all;
}

/* The best places are drawn last, on top of the others. */
static void put_marks(Sheet *sheet, const Marks *marks)
{
    const View *view = sheet->view;

    for (size_t i = 0; i < numbered_sites(marks); i++)
        put_mark(sheet, is_crowded(marks, view) ? SYMBOL_SMALL_EVENT : SYMBOL_EVENT,
                 site_pixel(marks, view, i));
    for (int i = 0; i < marks->scene->start_count; i++)
        if (view_holds(view, view_point(view, marks->scene->starts[i])))
            put_mark(sheet, SYMBOL_PEAK, view_point(view, marks->scene->starts[i]));
    for (size_t i = marks->place_count; i-- > 0;)
        if (is_labelled(marks, i))
            put_mark(sheet, SYMBOL_PLACE, view_point(view, drawn_place(marks, i)->at));
}

bool draw_labelled_marks(Sheet *sheet, const Marks *marks)
{
    const Scene *scene = marks->scene;
    bool all = true;

    put_marks(sheet, marks);
    markup_add(sheet->svg, "<g class='labels' font-size='%g' font-weight='bold' " HALO ">",
               LABEL_SIZE);
    sheet->first_label = sheet->taken_count;
    for (int i = 0; scene->start_count > 1 && i < scene->start_count; i++)
        if (view_holds(sheet->view, view_point(sheet->view, scene->starts[i])))
            put_label(sheet, view_point(sheet->view, scene->starts[i]),
                      words_of("%c", 'A' + i).text, COLOUR_ACCENT);
    /* The best places matter most, and then the events. */
    all &= label_places(sheet, marks, 0, FIRST_PLACES);
    sheet->no_leaders = is_crowded(marks, sheet->view);
    for (size_t i = 0; i < numbered_sites(marks); i++)
        all &= label_site(sheet, marks, i);
    sheet->no_leaders = false;
    all &= label_places(sheet, marks, FIRST_PLACES, MAX_DRAWN_PLACES);
    markup_add(sheet->svg, "</g>");
    return all;
}
