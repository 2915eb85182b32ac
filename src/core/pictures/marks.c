#include "core/pictures/marks.h"

#include "core/readers/places.h"

#define EVENT_INK "#16161d"
#define PLACE_INK "#0b5cad"
#define LABEL_SIZE 11.5
#define MARK_RADIUS 5

enum
{
    MAX_NUMBERED_SITES = 150,
    MAX_DRAWN_SITES = 2000,
    MAX_LABELLED_PLACES = 25,
    MAP_LABEL_CHARACTERS = 28,
    MAX_PLACE_OUTLINE_BYTES = 15000
};

typedef struct
{
    Point pixel;
    int index; /* into Events.sites */
} ShownSite;

typedef struct
{
    Markup *svg;
    const View *view;
    const Scene *scene;
    ShownSite *sites;
    size_t site_count;
    Box *taken; /* in pixels, so `bottom` is the upper edge */
    size_t taken_count, taken_capacity;
    size_t first_label; /* in `taken`; marks come before */
    Omissions omissions;
} Sheet;

void draw_symbol(Markup *svg, Symbol symbol, Point pixel)
{
    if (symbol == SYMBOL_EVENT)
        markup_add(svg,
                   "<circle class='event' cx='%.1f' cy='%.1f' r='4' fill='" EVENT_INK
                   "' stroke='#fff' stroke-width='1.3'/>",
                   pixel.x, pixel.y);
    else if (symbol == SYMBOL_PLACE)
        markup_add(svg,
                   "<rect class='place' x='%.1f' y='%.1f' width='8' height='8' fill='" PLACE_INK
                   "' stroke='#fff' stroke-width='1.3'/>",
                   pixel.x - 4, pixel.y - 4);
    else
        markup_add(svg,
                   "<g class='peak' fill='none' transform='translate(%.1f %.1f)'>"
                   "<circle r='7.5' stroke='" EVENT_INK "' stroke-width='3.6'/>"
                   "<circle r='7.5' stroke='#fff' stroke-width='2'/></g>",
                   pixel.x, pixel.y);
}

static Words unlabelled(const Scene *scene, size_t index)
{
    return words_of("ShownPlace %d", scene->ranked[index].ordinal);
}

void markup_place(Markup *markup, const Scene *scene, size_t index, int limit)
{
    const char *label = scene->places[index].label;

    markup_text(markup, label ? label : unlabelled(scene, index).text, limit);
}

static Box box_around(Point middle, double half_width, double half_height)
{
    return (Box){middle.x - half_width, middle.y - half_height, middle.x + half_width,
                 middle.y + half_height};
}

static void take(Sheet *sheet, Box box)
{
    GROW(sheet->taken, sheet->taken_capacity, sheet->taken_count + 1);
    sheet->taken[sheet->taken_count++] = box;
}

static bool meet(Box one, Box other)
{
    return one.left < other.right && other.left < one.right && one.bottom < other.top &&
           other.bottom < one.top;
}

static bool is_free(const Sheet *sheet, Box box, size_t first)
{
    for (size_t i = first; i < sheet->taken_count; i++)
        if (meet(box, sheet->taken[i]))
            return false;
    return box.left > 2 && box.right < MAP_WIDTH - 2 && box.bottom > 2 &&
           box.top < sheet->view->height - 2;
}

/* A label with no line to its mark must not lie beside another, or it may be taken for that one's.
 */
static bool is_unmistakable(const Sheet *sheet, Point mark, Box label)
{
    Box around = {label.left - 3, label.bottom - 3, label.right + 3, label.top + 3};

    for (size_t i = 0; i < sheet->first_label; i++)
    {
        Point other = box_middle(sheet->taken[i]);

        if (meet(around, sheet->taken[i]) && hypot(other.x - mark.x, other.y - mark.y) > 1)
            return false;
    }
    return true;
}

static Point nearest_in(Box box, Point point)
{
    return (Point){clamped(point.x, box.left, box.right), clamped(point.y, box.bottom, box.top)};
}

/* Takes the room for a line from a mark to its label, unless it would cross another label. */
static bool take_leader(Sheet *sheet, Point mark, Box label)
{
    Point end = nearest_in(label, mark);
    Box steps[3];

    for (int i = 0; i < 3; i++)
    {
        double share = 0.4 + 0.25 * i;

        steps[i] = box_around(
            (Point){mark.x + (end.x - mark.x) * share, mark.y + (end.y - mark.y) * share}, 1, 1);
        if (!is_free(sheet, steps[i], sheet->first_label))
            return false;
    }
    for (int i = 0; i < 3; i++)
        take(sheet, steps[i]);
    return true;
}

static void put_mark(Sheet *sheet, Symbol symbol, Point pixel)
{
    double radius = symbol == SYMBOL_PEAK ? 1.7 * MARK_RADIUS : MARK_RADIUS;

    draw_symbol(sheet->svg, symbol, pixel);
    take(sheet, box_around(pixel, radius, radius));
}

static void draw_leader(Markup *svg, Point mark, Box label, const char *ink)
{
    Point end = nearest_in(label, mark);
    double start = 4 / hypot(end.x - mark.x, end.y - mark.y);
    Words line = words_of("M%.1f %.1fL%.1f %.1f", mark.x + (end.x - mark.x) * start,
                          mark.y + (end.y - mark.y) * start, end.x, end.y);

    markup_add(svg, "<path d='%s' stroke-width='2.4'/><path d='%s' stroke='%s' stroke-width='.9'/>",
               line.text, line.text, ink);
}

/* Tries beside the mark, then farther out with a line to it. */
static void put_label(Sheet *sheet, Point mark, const char *text, const char *ink)
{
    static const Point sides[] = {{1, 0},  {-1, 0}, {0, -1},  {0, 1},
                                  {1, -1}, {1, 1},  {-1, -1}, {-1, 1}};
    Point half = {text_width(text, MAP_LABEL_CHARACTERS) * LABEL_SIZE / 2 + 1, LABEL_SIZE * 0.6};

    host_tick();
    for (int ring = 0; ring < 5; ring++)
        for (size_t i = 0; i < (ring == 0 ? 4 : sizeof sides / sizeof *sides); i++)
        {
            double gap = MARK_RADIUS + 0.5 + 10 * ring / hypot(sides[i].x, sides[i].y);
            Point at = {mark.x + sides[i].x * (gap + half.x), mark.y + sides[i].y * (gap + half.y)};
            Box box = box_around(at, half.x, half.y);
            /* The width is a guess, so the text is pinned at the end that faces its mark. */
            const char *anchor = sides[i].x > 0 ? "start" : sides[i].x < 0 ? "end" : "middle";

            if (!is_free(sheet, box, 0) ||
                !(ring == 0 ? is_unmistakable(sheet, mark, box) : take_leader(sheet, mark, box)))
                continue;
            take(sheet, box);
            if (ring > 0)
                draw_leader(sheet->svg, mark, box, ink);
            markup_add(sheet->svg, "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>",
                       at.x - sides[i].x * (half.x - 1), at.y + 0.35 * LABEL_SIZE, anchor, ink);
            markup_text(sheet->svg, text, MAP_LABEL_CHARACTERS);
            markup_add(sheet->svg, "</text>");
            return;
        }
    sheet->omissions.labels_missing = true;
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

/* Too many sites to number are specks, and past a limit only some, or they would hide the map. */
static void draw_specks(Sheet *sheet)
{
    size_t stride = (sheet->site_count + MAX_DRAWN_SITES - 1) / MAX_DRAWN_SITES;
    Markup specks = {0};

    sheet->omissions.site_stride = stride;
    for (size_t i = 0; i < sheet->site_count; i += stride)
        markup_add(&specks, "M%.0f %.0fh0", sheet->sites[i].pixel.x * PATH_STEPS,
                   sheet->sites[i].pixel.y * PATH_STEPS);
    draw_rimmed(sheet->svg, "specks", &specks, EVENT_INK, sheet->site_count > 1000 ? 8 : 12);
}

static void find_sites(Sheet *sheet, const Point *sites, size_t count)
{
    sheet->sites = NEW(ShownSite, count);
    for (size_t i = 0; i < count; i++)
    {
        Point pixel = view_point(sheet->view, sites[i]);

        if (view_holds(sheet->view, pixel))
            sheet->sites[sheet->site_count++] = (ShownSite){pixel, (int)i};
        host_tick_at(i);
    }
    sheet->omissions.sites_off_map = count - sheet->site_count;
}

static int last_ordinal(const Events *events, int site)
{
    size_t i = (size_t)events->count - 1;

    for (; events->items[i].site != site; i--)
        host_tick_at(i);
    return events->items[i].ordinal;
}

/* "4" for one event, "4, 9" for two at a site, and "4 (+5)" for more. */
static void number_site(Sheet *sheet, ShownSite shown)
{
    const Events *events = sheet->scene->events;
    const Site *site = &events->sites[shown.index];
    Words number = words_of("%d", site->ordinal);

    if (site->count == 2)
        number = words_of("%d, %d", site->ordinal, last_ordinal(events, shown.index));
    else if (site->count > 2)
        number = words_of("%d (+%d)", site->ordinal, site->count - 1);
    put_label(sheet, shown.pixel, number.text, EVENT_INK);
}

/* A place larger than a point is marked at the cell that gives it its score. */
static Point place_pixel(const Sheet *sheet, size_t index)
{
    const Surface *surface = sheet->scene->surface;
    const Shape *shape = &sheet->scene->places[index].shape;
    size_t cell = shape->point_count > 1 ? place_best_cell(surface, shape) : NO_CELL;

    return view_point(sheet->view,
                      cell == NO_CELL ? shape->points[0] : cell_center(&surface->grid, cell));
}

/* The best are drawn last, on top. Those too far down the list for a label are dots. */
static void draw_places(Sheet *sheet)
{
    const Scene *scene = sheet->scene;
    Markup outlines = {0};
    Markup dots = {0};

    for (size_t i = 0; i < scene->place_count; i++)
    {
        const Shape *shape = &scene->places[i].shape;
        Point pixel = place_pixel(sheet, i);

        for (size_t part = 0; part < shape->part_count; part++)
        {
            path_line(&outlines, sheet->view, shape->points + shape->parts[part].first,
                      shape->parts[part].count, MAX_PLACE_OUTLINE_BYTES);
            host_tick_at(part);
        }
        if (!view_holds(sheet->view, pixel))
            sheet->omissions.places_off_map++;
        else if (i >= MAX_LABELLED_PLACES)
            markup_add(&dots, "M%.0f %.0fh6v6h-6z", pixel.x * PATH_STEPS - 3,
                       pixel.y * PATH_STEPS - 3);
    }
    draw_rimmed(sheet->svg, "outlines", &outlines, PLACE_INK, 6);
    draw_rimmed(sheet->svg, "later-places", &dots, PLACE_INK, 8);
    for (size_t i = (size_t)lesser((double)scene->place_count, MAX_LABELLED_PLACES); i-- > 0;)
    {
        Point pixel = place_pixel(sheet, i);

        if (view_holds(sheet->view, pixel))
            put_mark(sheet, SYMBOL_PLACE, pixel);
    }
}

static void label_places(Sheet *sheet, size_t first, size_t end)
{
    for (size_t i = first; i < end && i < sheet->scene->place_count; i++)
    {
        const char *label = sheet->scene->places[i].label;
        Point pixel = place_pixel(sheet, i);

        if (!view_holds(sheet->view, pixel))
            continue;
        if (i < MAX_LABELLED_PLACES)
            put_label(sheet, pixel, label ? label : unlabelled(sheet->scene, i).text, PLACE_INK);
        else
            sheet->omissions.labels_missing = true;
    }
}

Omissions draw_marks(Markup *svg, const View *view, const Scene *scene, const Point *sites,
                     const Box *reserved, size_t reserved_count)
{
    Sheet sheet = {.svg = svg, .view = view, .scene = scene, .omissions = {.site_stride = 1}};
    size_t peak = surface_peak(scene->surface);

    find_sites(&sheet, sites, scene->events ? (size_t)scene->events->site_count : 0);

    size_t numbered = sheet.site_count <= MAX_NUMBERED_SITES ? sheet.site_count : 0;

    for (size_t i = 0; i < reserved_count; i++)
        take(&sheet, reserved[i]);
    if (numbered < sheet.site_count)
        draw_specks(&sheet);
    if (peak != NO_CELL)
        put_mark(&sheet, SYMBOL_PEAK, view_point(view, cell_center(&scene->surface->grid, peak)));
    draw_places(&sheet);
    for (size_t i = 0; i < numbered; i++)
        put_mark(&sheet, SYMBOL_EVENT, sheet.sites[i].pixel);
    markup_add(svg,
               "<g class='labels' font-size='%g' font-weight='bold' stroke='#fff' "
               "stroke-width='3' stroke-linejoin='round' paint-order='stroke'>",
               LABEL_SIZE);
    sheet.first_label = sheet.taken_count;
    /* The best places matter most, and then the events' numbers. */
    label_places(&sheet, 0, 3);
    for (size_t i = 0; i < numbered; i++)
        number_site(&sheet, sheet.sites[i]);
    label_places(&sheet, 3, MAX_SHOWN_PLACES);
    markup_add(svg, "</g>");
    host_free(sheet.taken);
    host_free(sheet.sites);
    return sheet.omissions;
}
