#include "core/pictures/map_names.h"

#include <string.h>

#include "core/geometry/grid.h"
#include "core/geometry/random.h"
#include "core/host/sort.h"
#include "core/pictures/palette.h"

/* In pixels. */
#define STREET_SIZE 9.5
#define DISTRICT_SIZE 11.0
#define DISTRICT_SPACING 1.5
#define MOST_BEND 4.0        /* how far a street may leave the ends of its name */
#define PIXELS_A_NAME 8000.0 /* more names than this would hide the map */
#define NEAR 60.0

enum
{
    STREETS_TRIED = 300,
    SPOTS_A_STREET = 24,
    MAX_DISTRICTS = 24,
    MAX_LANDMARKS = 24,
    DISTRICT_SAMPLES = 24
};

/* A piece of a street on the map, in pixels. */
typedef struct
{
    Point from, to;
    const char *name;
} StreetPiece;

typedef struct
{
    StreetPiece *items;
    size_t count, capacity;
} StreetPieces;

/* All the pieces of one name, however the user's rows divide the street. */
typedef struct
{
    const StreetPiece *pieces;
    size_t count;
    double length;
} NamedStreet;

static bool is_shown(const View *view, const Gazetteer *gazetteer, size_t part, PartKind kind)
{
    Box box = gazetteer->features[part].extent;

    host_tick_at(part);
    return gazetteer->shape.parts[part].kind == kind && gazetteer->features[part].name &&
           box.left <= view->window.right && box.right >= view->window.left &&
           box.bottom <= view->window.top && box.top >= view->window.bottom;
}

static double piece_length(const StreetPiece *piece)
{
    return hypot(piece->to.x - piece->from.x, piece->to.y - piece->from.y);
}

static double piece_distance(const StreetPiece *piece, Point pixel)
{
    Point step = {piece->to.x - piece->from.x, piece->to.y - piece->from.y};
    Point away = {pixel.x - piece->from.x, pixel.y - piece->from.y};
    double share =
        clamped((away.x * step.x + away.y * step.y) / (step.x * step.x + step.y * step.y), 0, 1);

    return hypot(away.x - share * step.x, away.y - share * step.y);
}

/* Points that nearly coincide are passed over, since the direction between them is noise. */
static void add_pieces(StreetPieces *pieces, const View *view, const Point *points, size_t count,
                       const char *name)
{
    Point from = view_point(view, points[0]);

    for (size_t i = 1; i < count; i++)
    {
        StreetPiece piece = {from, view_point(view, points[i]), name};

        host_tick_at(i);
        if (piece_length(&piece) < (i + 1 < count ? 2 * MOST_BEND : 0.5))
            continue;
        from = piece.to;
        if (!view_clip(view, &piece.from, &piece.to) || piece_length(&piece) < 0.5)
            continue;
        GROW(pieces->items, pieces->capacity, pieces->count + 1);
        pieces->items[pieces->count++] = piece;
    }
}

/* A hash, cut to what a double holds. */
static double name_key(const char *name)
{
    return (double)(hash_with(0, name, strlen(name)) >> 11);
}

/* The pieces of each name stand together. */
static StreetPieces pieces_in_view(const View *view, const Gazetteer *gazetteer)
{
    const Shape *shape = &gazetteer->shape;
    Keyed *order = NEW(Keyed, shape->part_count);
    size_t count = 0;
    StreetPieces pieces = {0};

    for (size_t i = 0; i < shape->part_count; i++)
        if (is_shown(view, gazetteer, i, PART_LINE))
            order[count++] = (Keyed){name_key(gazetteer->features[i].name), i};
    sort_keyed(order, count);
    for (size_t i = 0; i < count; i++)
    {
        const Part *part = &shape->parts[order[i].index];

        add_pieces(&pieces, view, shape->points + part->first, part->count,
                   gazetteer->features[order[i].index].name);
        host_tick();
    }
    host_free(order);
    return pieces;
}

static NamedStreet street_from(const StreetPieces *pieces, size_t first)
{
    NamedStreet street = {pieces->items + first, 0, 0};

    for (; first + street.count < pieces->count &&
           strcmp(street.pieces[street.count].name, street.pieces->name) == 0;
         street.count++)
    {
        street.length += piece_length(&street.pieces[street.count]);
        host_tick_at(first + street.count);
    }
    return street;
}

static double street_distance(const NamedStreet *street, Point pixel)
{
    double least = INFINITY;

    for (size_t i = 0; i < street->count; i++)
    {
        least = lesser(least, piece_distance(&street->pieces[i], pixel));
        host_tick_at(i);
    }
    return least;
}

/* A slanted name takes a chain of small boxes. `along` is half of it, from its middle. */
static bool take_room(Sheet *sheet, Point middle, Point along)
{
    int links = (int)ceil(hypot(along.x, along.y) / (0.7 * STREET_SIZE));

    for (int taking = 0; taking < 2; taking++)
        for (int link = -links; link <= links; link++)
        {
            Point at = {middle.x + along.x * link / links, middle.y + along.y * link / links};
            double reach = (taking ? 0.9 : 0.6) * STREET_SIZE;

            if (taking)
                sheet_take(sheet, box_around(at, reach, reach));
            else if (!sheet_has_room(sheet, box_around(at, reach, reach)))
                return false;
        }
    return true;
}

static bool name_street_at(Sheet *sheet, const NamedStreet *street, const StreetPiece *spot)
{
    double half = text_width(spot->name, MAP_LABEL_CHARACTERS) * STREET_SIZE * 0.46;
    double angle = atan((spot->to.y - spot->from.y) / (spot->to.x - spot->from.x));
    Point middle = spot->from;
    Point along = {half * cos(angle), half * sin(angle)};

    if (street_distance(street, (Point){middle.x + along.x, middle.y + along.y}) > MOST_BEND ||
        street_distance(street, (Point){middle.x - along.x, middle.y - along.y}) > MOST_BEND ||
        !take_room(sheet, middle, along))
        return false;
    markup_add(sheet->svg, "<text transform='translate(%.1f %.1f)rotate(%.1f)' y='3.3'>", middle.x,
               middle.y, angle * 180 / M_PI);
    markup_text(sheet->svg, spot->name, MAP_LABEL_CHARACTERS);
    markup_add(sheet->svg, "</text>");
    return true;
}

/* Tries evenly spaced spots: the nearest to `centre` first, or for a far street its middle. */
static bool name_street(Sheet *sheet, const NamedStreet *street, Point centre)
{
    StreetPiece spots[SPOTS_A_STREET]; /* each starts at its spot, and runs along the street */
    Keyed order[SPOTS_A_STREET];
    bool near = street_distance(street, centre) < NEAR / 3;
    const StreetPiece *piece = street->pieces;
    double passed = 0;

    for (size_t i = 0; i < SPOTS_A_STREET; i++)
    {
        double wanted = street->length * ((double)i + 0.5) / SPOTS_A_STREET;

        for (; passed + piece_length(piece) < wanted; piece++)
            passed += piece_length(piece);

        double share = (wanted - passed) / piece_length(piece);
        Point step = {piece->to.x - piece->from.x, piece->to.y - piece->from.y};
        Point at = {piece->from.x + share * step.x, piece->from.y + share * step.y};

        spots[i] = (StreetPiece){at, {at.x + step.x, at.y + step.y}, piece->name};
        order[i] = (Keyed){
            near ? hypot(at.x - centre.x, at.y - centre.y) : fabs(wanted - street->length / 2), i};
    }
    sort_keyed(order, SPOTS_A_STREET);
    for (size_t i = 0; i < SPOTS_A_STREET; i++)
        if (name_street_at(sheet, street, &spots[order[i].index]))
            return true;
    return false;
}

static void name_streets(Sheet *sheet, const Gazetteer *gazetteer, Point centre)
{
    StreetPieces pieces = pieces_in_view(sheet->view, gazetteer);
    Keyed *order = NEW(Keyed, pieces.count);
    size_t count = 0;
    size_t nearest = 0;
    double least = INFINITY;

    for (size_t first = 0; first < pieces.count; count++)
    {
        NamedStreet street = street_from(&pieces, first);
        double distance = street_distance(&street, centre);

        order[count] = (Keyed){-street.length * (1 + NEAR / (NEAR + distance)), first};
        nearest = distance < least ? count : nearest;
        least = lesser(least, distance);
        first += street.count;
    }
    /* The report's text names the nearest street, so the reader will look for it. */
    if (count > 0)
        order[nearest].key = -(double)INFINITY;
    sort_keyed(order, count);
    markup_add(sheet->svg, "<g class='street-names' font-size='%g' text-anchor='middle'>",
               STREET_SIZE);

    double room = sheet->view->width * sheet->view->height / PIXELS_A_NAME;

    for (size_t i = 0; i < count && i < STREETS_TRIED && room > 0; i++)
    {
        NamedStreet street = street_from(&pieces, order[i].index);

        room -= name_street(sheet, &street, centre);
        host_tick();
    }
    markup_add(sheet->svg, "</g>");
    host_free(order);
    host_free(pieces.items);
}

/* Points of a polygon that are on the map. */
static size_t sample_district(const View *view, const Gazetteer *gazetteer, size_t shell,
                              Point *pixels)
{
    Box box = gazetteer->features[shell].extent;
    Grid grid = {.frame = view->frame,
                 .left = greater(box.left, view->window.left),
                 .top = lesser(box.top, view->window.top),
                 .columns = DISTRICT_SAMPLES,
                 .rows = DISTRICT_SAMPLES};
    size_t count = 0;

    grid.cell_width = (lesser(box.right, view->window.right) - grid.left) / DISTRICT_SAMPLES;
    grid.cell_height = (grid.top - greater(box.bottom, view->window.bottom)) / DISTRICT_SAMPLES;
    if (!(grid.cell_width > 0 && grid.cell_height > 0))
        return 0;

    Shape polygon = gazetteer_polygon(gazetteer, shell);
    uint8_t *inside = grid_cover(&grid, &polygon);

    for (int cell = 0; cell < DISTRICT_SAMPLES * DISTRICT_SAMPLES; cell++)
    {
        pixels[count] =
            view_point(view, grid_center(&grid, cell % DISTRICT_SAMPLES, cell / DISTRICT_SAMPLES));
        count += inside[cell] && view_holds(view, pixels[count]);
    }
    host_free(inside);
    return count;
}

/* As near to the middle of its visible ground as there is room, if that is as wide as the name. */
static void name_district(Sheet *sheet, const Gazetteer *gazetteer, size_t shell)
{
    const char *name = gazetteer->features[shell].name;
    Point pixels[DISTRICT_SAMPLES * DISTRICT_SAMPLES];
    Keyed order[DISTRICT_SAMPLES * DISTRICT_SAMPLES];
    size_t count = sample_district(sheet->view, gazetteer, shell, pixels);
    double half =
        text_width(name, MAP_LABEL_CHARACTERS) * (DISTRICT_SIZE + 2 * DISTRICT_SPACING) / 2;
    Box ground = points_extent(pixels, count);
    Point middle = {0, 0};

    if (count == 0 || ground.right - ground.left < 1.3 * half)
        return;
    for (size_t i = 0; i < count; i++)
        middle =
            (Point){middle.x + pixels[i].x / (double)count, middle.y + pixels[i].y / (double)count};
    for (size_t i = 0; i < count; i++)
        order[i] = (Keyed){hypot(pixels[i].x - middle.x, pixels[i].y - middle.y), i};
    sort_keyed(order, count);
    for (size_t i = 0; i <= count / 2; i++)
    {
        Point at = pixels[order[i].index];

        if (!sheet_has_room(sheet, box_around(at, half, 0.7 * DISTRICT_SIZE)))
            continue;
        sheet_take(sheet, box_around(at, half, DISTRICT_SIZE));
        markup_add(sheet->svg, "<text x='%.1f' y='%.1f'>", at.x, at.y + 0.35 * DISTRICT_SIZE);
        markup_text(sheet->svg, name, MAP_LABEL_CHARACTERS);
        markup_add(sheet->svg, "</text>");
        return;
    }
}

/* The largest first, and of a district in several pieces only the largest. */
static void name_districts(Sheet *sheet, const Gazetteer *gazetteer)
{
    Keyed *order = NEW(Keyed, gazetteer->shape.part_count);
    const char *tried[MAX_DISTRICTS];
    size_t count = 0;

    for (size_t i = 0; i < gazetteer->shape.part_count; i++)
    {
        Box box = gazetteer->features[i].extent;

        if (is_shown(sheet->view, gazetteer, i, PART_SHELL))
            order[count++] = (Keyed){(box.left - box.right) * (box.top - box.bottom), i};
    }
    sort_keyed(order, count);
    markup_add(sheet->svg,
               "<g class='district-names' font-size='%g' letter-spacing='%g' font-weight='bold' "
               "text-anchor='middle' fill='" COLOUR_QUIET_TEXT "'>",
               DISTRICT_SIZE, DISTRICT_SPACING);
    for (size_t i = 0, names = 0; i < count && names < MAX_DISTRICTS; i++)
    {
        size_t same = 0;

        tried[names] = gazetteer->features[order[i].index].name;
        while (strcmp(tried[same], tried[names]) != 0)
            same++;
        if (same == names)
            name_district(sheet, gazetteer, order[i].index);
        names += same == names;
        host_tick();
    }
    markup_add(sheet->svg, "</g>");
    host_free(order);
}

static void name_landmarks(Sheet *sheet, const Gazetteer *gazetteer)
{
    const Shape *shape = &gazetteer->shape;

    markup_add(sheet->svg, "<g class='landmark-names' font-size='%g' font-style='italic'>",
               STREET_SIZE + 1);
    for (size_t i = 0, tried = 0; i < shape->part_count && tried < MAX_LANDMARKS; i++)
    {
        if (!is_shown(sheet->view, gazetteer, i, PART_POINT))
            continue;

        Point pixel = view_point(sheet->view, shape->points[shape->parts[i].first]);

        if (!view_holds(sheet->view, pixel))
            continue;
        put_label(sheet, pixel, gazetteer->features[i].name, COLOUR_QUIET_TEXT);
        tried++;
    }
    markup_add(sheet->svg, "</g>");
}

void draw_map_names(Sheet *sheet, const Gazetteer *gazetteer, Point centre)
{
    if (gazetteer->shape.part_count == 0)
        return;
    markup_add(sheet->svg, "<g class='names' " HALO ">");
    name_districts(sheet, gazetteer);
    name_landmarks(sheet, gazetteer);
    name_streets(sheet, gazetteer, centre);
    markup_add(sheet->svg, "</g>");
}
