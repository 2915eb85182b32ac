#include "core/pictures/sheet.h"

Box box_around(Point middle, double half_width, double half_height)
{
    return (Box){middle.x - half_width, middle.y - half_height, middle.x + half_width,
                 middle.y + half_height};
}

void sheet_take(Sheet *sheet, Box box)
{
    GROW(sheet->taken, sheet->taken_capacity, sheet->taken_count + 1);
    sheet->taken[sheet->taken_count++] = box;
}

bool boxes_meet(Box one, Box other)
{
    return one.left < other.right && other.left < one.right && one.bottom < other.top &&
           other.bottom < one.top;
}

static bool is_free(const Sheet *sheet, Box box, size_t first)
{
    for (size_t i = first; i < sheet->taken_count; i++)
        if (boxes_meet(box, sheet->taken[i]))
            return false;
    return box.left > 2 && box.right < sheet->view->width - 2 && box.bottom > 2 &&
           box.top < sheet->view->height - 2;
}

bool sheet_has_room(const Sheet *sheet, Box box)
{
    return is_free(sheet, box, 0);
}

/* A label with no line to its mark must not lie beside another, which it would seem to name. */
static bool is_unmistakable(const Sheet *sheet, Point mark, Box label)
{
    Box around = {label.left - 3, label.bottom - 3, label.right + 3, label.top + 3};

    for (size_t i = 0; i < sheet->first_label; i++)
    {
        Point other = box_middle(sheet->taken[i]);

        if (boxes_meet(around, sheet->taken[i]) && hypot(other.x - mark.x, other.y - mark.y) > 1)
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
        sheet_take(sheet, steps[i]);
    return true;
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

bool put_label(Sheet *sheet, Point mark, const char *text, const char *ink)
{
    static const Point sides[] = {{1, 0},  {-1, 0}, {0, -1},  {0, 1},
                                  {1, -1}, {1, 1},  {-1, -1}, {-1, 1}};
    Point half = {text_width(text, MAP_LABEL_CHARACTERS) * LABEL_SIZE / 2 + 1, LABEL_SIZE * 0.6};

    host_tick();
    for (int ring = 0; ring < (sheet->no_leaders ? 1 : 5); ring++)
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
            sheet_take(sheet, box);
            if (ring > 0)
                draw_leader(sheet->svg, mark, box, ink);
            markup_add(sheet->svg, "<text x='%.1f' y='%.1f' text-anchor='%s' fill='%s'>",
                       at.x - sides[i].x * (half.x - 1), at.y + 0.35 * LABEL_SIZE, anchor, ink);
            markup_text(sheet->svg, text, MAP_LABEL_CHARACTERS);
            markup_add(sheet->svg, "</text>");
            return true;
        }
    return false;
}
