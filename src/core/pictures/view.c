#include "core/pictures/view.h"

#define LEAST_HEIGHT 300
#define MOST_HEIGHT 600
#define MARGIN 16
#define TOLERANCE 0.2 /* pixels that a path may stray */
#define QUARTER_EARTH 1e7

enum
{
    EDGE_PROBES = 32,
    MAX_HALVINGS = 8
};

/* Holds back each point until the path leaves the straight line through it. */
typedef struct
{
    Markup *path;
    const View *view;
    bool clips, down;
    Point written, heading, held;
} Pen;

static Box flat_extent(const Frame *frame, Box box)
{
    Box flat = box_empty();

    for (int i = 0; i <= EDGE_PROBES; i++)
    {
        double x = box.left + (box.right - box.left) * i / EDGE_PROBES;
        double y = box.bottom + (box.top - box.bottom) * i / EDGE_PROBES;
        Point probes[] = {{x, box.bottom}, {x, box.top}, {box.left, y}, {box.right, y}};

        for (int side = 0; side < 4; side++)
            flat = box_with(flat, frame_to_page(frame, probes[side]));
    }
    return flat;
}

static double longer_side(Box box)
{
    return greater(box.right - box.left, box.top - box.bottom);
}

static void fit_view(View *view, Box flat, double most_height)
{
    double width = greater(flat.right - flat.left, 1e-200);
    double height = greater(flat.top - flat.bottom, 1e-200);

    view->middle = box_middle(flat);
    view->width = MAP_WIDTH;
    view->pixels_a_metre =
        lesser((MAP_WIDTH - 2 * MARGIN) / width, (most_height - 2 * MARGIN) / height);
    view->height = round(greater(height * view->pixels_a_metre + 2 * MARGIN, LEAST_HEIGHT));
}

View view_of(const Grid *grid, const Point *points, size_t count)
{
    View view = {.frame = grid->frame, .window = grid_extent(grid), .allowance = DETAIL_BYTES};
    Box shown = flat_extent(&view.frame, grid_extent(grid));

    if (view.frame.ground != GROUND_PLANE && longer_side(shown) > 2 * QUARTER_EARTH)
    {
        view.stretched = true;
        view.frame.ground = GROUND_PLANE;
        shown = flat_extent(&view.frame, grid_extent(grid));
    }

    Point middle = box_middle(shown);
    double reach = longer_side(shown);

    for (size_t i = 0; i < count; i++)
    {
        Point flat = frame_to_page(&view.frame, points[i]);

        if (greater(fabs(flat.x - middle.x), fabs(flat.y - middle.y)) <= reach)
            shown = box_with(shown, flat);
        host_tick_at(i);
    }

    fit_view(&view, shown, MOST_HEIGHT);
    return view;
}

View view_around(const Grid *grid, Box box, double height)
{
    View view = view_of(grid, NULL, 0);

    fit_view(&view, flat_extent(&view.frame, box), height);
    view.height = height;
    /* Near a pole, a page's corners say little about the longitudes that it shows. */
    if (view.frame.turn > 0 && box.right - box.left > view.frame.turn / 8)
        return view;

    Point half = {0.55 * view.width / view.pixels_a_metre, 0.55 * height / view.pixels_a_metre};

    for (int across = -1; across <= 1; across++)
        for (int up = -1; up <= 1; up++)
            box =
                box_with(box, frame_from_page(&view.frame, (Point){view.middle.x + across * half.x,
                                                                   view.middle.y + up * half.y}));
    view.window = box;
    return view;
}

View view_resized(const View *view, double width)
{
    View resized = *view;

    resized.width = width;
    resized.height *= width / view->width;
    resized.pixels_a_metre *= width / view->width;
    return resized;
}

Point view_point(const View *view, Point point)
{
    Point flat = frame_to_page(&view->frame, point);

    return (Point){
        clamped(view->width / 2 + (flat.x - view->middle.x) * view->pixels_a_metre, -1e12, 1e12),
        clamped(view->height / 2 - (flat.y - view->middle.y) * view->pixels_a_metre, -1e12, 1e12)};
}

static double pixels_outside(const View *view, Point pixel)
{
    return greater(greater(greater(-pixel.x, pixel.x - view->width), 0),
                   greater(-pixel.y, pixel.y - view->height));
}

bool view_holds(const View *view, Point pixel)
{
    return pixels_outside(view, pixel) == 0;
}

static long steps(double pixels)
{
    return lround(pixels * PATH_STEPS);
}

static void pen_write(Pen *pen)
{
    long across = steps(pen->held.x) - steps(pen->written.x);
    long down = steps(pen->held.y) - steps(pen->written.y);

    if (across != 0 && down != 0)
        markup_add(pen->path, "l%ld% ld", across, down);
    else if (across != 0 || down != 0)
        markup_add(pen->path, "%c%ld", across ? 'h' : 'v', across + down);
    pen->written = pen->held;
    pen->heading = (Point){0, 0};
}

static void pen_lift(Pen *pen)
{
    if (pen->down)
        pen_write(pen);
    pen->down = false;
}

/* Simplifies as Reumann and Witkam do: one straight line for all points within a narrow strip. */
static void pen_draw(Pen *pen, Point from, Point to)
{
    if (!pen->down)
    {
        markup_add(pen->path, "M%ld %ld", steps(from.x), steps(from.y));
        pen->written = pen->held = from;
        pen->down = true;
    }

    Point heading = pen->heading;
    double aside = (to.x - pen->written.x) * heading.y - (to.y - pen->written.y) * heading.x;
    double ahead = (to.x - pen->held.x) * heading.x + (to.y - pen->held.y) * heading.y;

    if (fabs(aside) > TOLERANCE || ahead < 0)
        pen_write(pen);
    pen->held = to;

    Point step = {to.x - pen->written.x, to.y - pen->written.y};
    double length = sqrt(step.x * step.x + step.y * step.y);

    if (pen->heading.x == 0 && pen->heading.y == 0 && length > 2 * TOLERANCE)
        pen->heading = (Point){step.x / length, step.y / length};
}

/* Narrows `*first` to `*last`, shares of a segment, to its part from 0 to `size` on one axis. */
static void clip_axis(double from, double to, double size, double *first, double *last)
{
    if (from == to)
    {
        *last = from >= 0 && from <= size ? *last : -1;
        return;
    }

    double enters = -from / (to - from);
    double leaves = (size - from) / (to - from);

    *first = greater(*first, lesser(enters, leaves));
    *last = lesser(*last, greater(enters, leaves));
}

static Point between(Point from, Point to, double share)
{
    return (Point){from.x + (to.x - from.x) * share, from.y + (to.y - from.y) * share};
}

bool view_clip(const View *view, Point *from, Point *to)
{
    Point start = *from;
    double first = 0;
    double last = 1;

    clip_axis(from->x, to->x, view->width, &first, &last);
    clip_axis(from->y, to->y, view->height, &first, &last);
    *from = between(start, *to, first);
    *to = between(start, *to, last);
    return first <= last;
}

static void pen_segment(Pen *pen, Point from, Point to)
{
    bool leaves = pen->clips && !view_holds(pen->view, to);

    if (!pen->clips || view_clip(pen->view, &from, &to))
        pen_draw(pen, from, to);
    if (leaves)
        pen_lift(pen);
}

static bool needs_halving(const View *view, Point from, Point middle, Point to)
{
    Point chord = between(from, to, 0.5);
    double outside = lesser(pixels_outside(view, from), pixels_outside(view, to));

    return fabs(middle.x - chord.x) + fabs(middle.y - chord.y) > TOLERANCE + outside / 10;
}

/* What is straight in longitude and latitude curves on the page. Returns `to` on the page. */
static Point pen_edge(Pen *pen, Point from, Point to, Point start)
{
    const View *view = pen->view;
    bool curves = view->frame.ground != GROUND_PLANE;

    for (int done = 0, whole = 1 << MAX_HALVINGS; done < whole;)
    {
        int piece = done == 0 ? whole : done & -done;
        Point end = view_point(view, between(from, to, (double)(done + piece) / whole));

        for (; curves && piece > 1; piece /= 2)
        {
            Point middle = view_point(view, between(from, to, (done + piece / 2.0) / whole));

            if (!needs_halving(view, start, middle, end))
                break;
            end = middle;
        }
        /* Around the far side of the earth, a short step leaps across the whole page. */
        if (pen->clips && piece == 1 &&
            hypot(end.x - start.x, end.y - start.y) > QUARTER_EARTH * view->pixels_a_metre)
            pen_lift(pen);
        else
            pen_segment(pen, start, end);
        start = end;
        done += piece;
    }
    return start;
}

static void pen_trace(Pen *pen, const Point *points, size_t count, size_t limit)
{
    Point at = view_point(pen->view, points[0]);

    for (size_t i = 1; i < count && pen->path->length < limit; i++)
    {
        at = pen_edge(pen, points[i - 1], points[i], at);
        host_tick();
    }
    pen_lift(pen);
}

void path_ring(Markup *path, const View *view, const Point *points, size_t count)
{
    pen_trace(&(Pen){.path = path, .view = view}, points, count, SIZE_MAX);
    markup_add(path, "z");
}

void path_line(Markup *path, const View *view, const Point *points, size_t count, size_t limit)
{
    pen_trace(&(Pen){.path = path, .view = view, .clips = true}, points, count, limit);
}
