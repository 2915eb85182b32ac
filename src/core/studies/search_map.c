#include "core/studies/search_map.h"

#include "core/host/host.h"
#include "core/host/limits.h"
#include "core/readers/peaks.h"
#include "core/readers/places.h"
#include "core/readers/ranking.h"
#include "core/readers/zones.h"

/* An area with less of the series' ground than this gets a map of its own. */
#define LEAST_SHARE_IN_AREA 0.02

#define MAP_MARGIN 1.1
#define LEAST_ZOOM 2.5 /* of the close-up */
#define MOST_ZOOM 10
#define SWOLLEN 1.1
#define MOST_WIDENED_CELLS 2e6

/* A given surface up to this many times the series' ground is shown whole. */
#define ROOMY 3

enum
{
    PEAKS_TRIED = 200,
    VALLEY_PROBES = 32,
    GAP_PROBES = 96 /* on each side */
};

static double map_area(const Map *map)
{
    const Grid *grid = &map->grid;
    double area = 0;

    for (int row = 0; row < grid->rows; row++)
    {
        int cells = map->inside ? 0 : grid->columns;

        for (int column = 0; map->inside && column < grid->columns; column++)
            cells += map->inside[cell_index(grid, column, row)];
        area += cells * grid_cell_area(grid, row);
        host_tick();
    }
    return area;
}

Map map_within(const Grid *grid, const Shape *area)
{
    Map map = {*grid, area ? grid_cover(grid, area) : NULL};

    if (map.inside && !memchr(map.inside, 0, grid_cells(grid)))
    {
        host_free((void *)map.inside);
        map.inside = NULL;
    }
    return map;
}

SeriesMap plan_series_map(Fit *fit, const GridOptions *options)
{
    const Events *events = fit->events;
    Events tolerant = *events;

    /* With an area, a stray is no error; and it never sets the series' own ground. */
    tolerant.stray = options->area ? NULL : events->stray;
    fit->events = &tolerant;

    Map whole =
        fit_plan_map(fit, &(GridOptions){.cell_size = options->cell_size, .cells = options->cells});
    SeriesMap own = {.map = map_within(&whole.grid, options->area), .ground = map_area(&whole)};

    fit->events = events;
    own.cut = own.map.inside != NULL;
    if (own.cut && map_area(&own.map) < LEAST_SHARE_IN_AREA * own.ground)
        own.map = fit_plan_map(fit, options);
    return own;
}

static double scored_area(const Surface *surface)
{
    Ranking ranking = ranking_new(surface);
    double area = ranking_area(&ranking);

    ranking_free(&ranking);
    return area;
}

SearchZones size_search_zones(const Surface *surface, Meaning meaning, double ground)
{
    SearchZones shares = {.levels = {0.01, 0.05, 0.1, 0.25, 0.5}};
    SearchZones odds = {.levels = {0.1, 0.25, 0.5, 0.75, 0.9}};

    if (meaning == MEANING_PRIORITY)
    {
        ground = lesser(ground, scored_area(surface));
        for (int i = 0; i < SEARCH_ZONES; i++)
            shares.areas[i] = shares.levels[i] * ground;
        return shares;
    }
    if (zone_thresholds(surface, &(Levels){RULE_MASS, SEARCH_ZONES, odds.levels}, odds.thresholds))
        for (int i = 0; i < SEARCH_ZONES; i++)
            odds.areas[i] = zone_measure(surface, band_from(odds.thresholds[i])).area;
    return odds;
}

bool place_search_zones(const Surface *surface, SearchZones *zones)
{
    if (!zone_thresholds(surface, &(Levels){RULE_SIZE, SEARCH_ZONES, zones->areas},
                         zones->thresholds))
        return false;
    for (int i = 0; i < SEARCH_ZONES; i++)
    {
        double area = zone_measure(surface, band_from(zones->thresholds[i])).area;

        if (area > SWOLLEN * zones->areas[i])
        {
            zones->thresholds[i] = nextafter(zones->thresholds[i], INFINITY);
            area = zone_measure(surface, band_from(zones->thresholds[i])).area;
        }
        zones->areas[i] = area;
    }
    return true;
}

int search_zone_of(const SearchZones *zones, double score)
{
    int zone = 0;

    while (zone < SEARCH_ZONES && !(score >= zones->thresholds[zone]))
        zone++;
    return zone;
}

int first_search_zone(const SearchMap *map)
{
    int zone = map->meaning == MEANING_PRIORITY ? 1 : 2;

    while (zone + 1 < SEARCH_ZONES && map->zones.areas[zone] == 0)
        zone++;
    return zone;
}

static Point box_metres(const Frame *frame, Box box)
{
    return (Point){(box.right - box.left) * frame->x_metres,
                   (box.top - box.bottom) * frame->y_metres};
}

static double map_height(const Frame *frame, Box box)
{
    Point metres = box_metres(frame, box);

    return greater(metres.y, metres.x / MAP_ASPECT);
}

Box box_for_map(const Frame *frame, Box box)
{
    Point metres = box_metres(frame, box);
    double height = MAP_MARGIN * map_height(frame, box);

    return frame_widen(frame, METRIC_EUCLIDEAN, box, (height * MAP_ASPECT - metres.x) / 2,
                       (height - metres.y) / 2);
}

static Box box_joined(Box box, Box other)
{
    if (other.left > other.right)
        return box;
    return box_with(box_with(box, (Point){other.left, other.bottom}),
                    (Point){other.right, other.top});
}

static Box zone_extent(const Surface *surface, double threshold)
{
    Runs runs = band_runs(surface, band_from(threshold));
    Box box = box_empty();

    for (size_t i = 0; i < runs.count; i++)
    {
        Run run = runs.items[i];

        box = box_joined(box, grid_cell_box(&surface->grid, run.first, run.row));
        box = box_joined(box, grid_cell_box(&surface->grid, run.end - 1, run.row));
        host_tick_at(i);
    }
    host_free(runs.items);
    return box;
}

/* The same cells, and more of them on each side to cover the box, unless that takes too many. */
static Grid grid_widened(const Grid *grid, Box box)
{
    Box extent = grid_extent(grid);
    double left = floor(greater(extent.left - box.left, 0) / grid->cell_width);
    double above = floor(greater(box.top - extent.top, 0) / grid->cell_height);
    double columns =
        left + grid->columns + floor(greater(box.right - extent.right, 0) / grid->cell_width);
    double rows =
        above + grid->rows + floor(greater(extent.bottom - box.bottom, 0) / grid->cell_height);
    Grid wider = *grid;

    if (!(columns * rows <= MOST_WIDENED_CELLS && greater(columns, rows) <= MAX_SIDE) ||
        (grid->frame.turn > 0 && columns * grid->cell_width > grid->frame.turn / 4))
        return wider;
    wider.left -= left * grid->cell_width;
    wider.top += above * grid->cell_height;
    wider.columns = (int)columns;
    wider.rows = (int)rows;
    return wider;
}

static bool has_valley_between(const Surface *surface, Point from, Point to, double threshold)
{
    for (int i = 1; i < VALLEY_PROBES; i++)
    {
        Point at = {from.x + (to.x - from.x) * i / VALLEY_PROBES,
                    from.y + (to.y - from.y) * i / VALLEY_PROBES};

        if (!(cell_score(surface, grid_cell_at(&surface->grid, at)) >= threshold))
            return true;
    }
    return false;
}

/* A second start lies in a good zone, well away and beyond ground that is outside the next zone. */
static void find_starts(SearchMap *map)
{
    const Surface *surface = &map->surface;
    int zone = map->meaning == MEANING_PRIORITY ? 1 : 3;
    double least_gap = map_height(&surface->grid.frame, map->overview) / 5;
    size_t count = 0;
    Keyed *peaks = local_peaks(surface, &count);

    map->starts[map->start_count++] = cell_center(&surface->grid, surface_peak(surface));
    for (size_t i = 0; i < count && i < PEAKS_TRIED && map->start_count < MAX_STARTS; i++)
    {
        Point at = cell_center(&surface->grid, peaks[i].index);
        bool apart = -peaks[i].key >= map->zones.thresholds[zone];

        for (int start = 0; apart && start < map->start_count; start++)
            apart = frame_distance(&surface->grid.frame, METRIC_EUCLIDEAN, at, map->starts[start]) >
                        least_gap &&
                    has_valley_between(surface, at, map->starts[start],
                                       map->zones.thresholds[zone + 1]);
        if (apart)
            map->starts[map->start_count++] = at;
    }
    host_free(peaks);
}

static bool shows_unscored_cells(const SearchMap *map)
{
    const Grid *grid = &map->surface.grid;
    Box box = box_for_map(&grid->frame, map->overview);

    for (int across = 0; across <= GAP_PROBES; across++)
        for (int up = 0; up <= GAP_PROBES; up++)
        {
            size_t cell =
                grid_cell_at(grid, (Point){box.left + (box.right - box.left) * across / GAP_PROBES,
                                           box.bottom + (box.top - box.bottom) * up / GAP_PROBES});

            if (cell != NO_CELL && isnan(surface_at(&map->surface, cell)))
                return true;
        }
    return false;
}

/* For a map that has its surface, its zones and its overview. */
static void finish_map(SearchMap *map)
{
    const Frame *frame = &map->surface.grid.frame;

    find_starts(map);
    for (int i = 0; i < map->start_count; i++)
        map->overview = box_with(map->overview, map->starts[i]);

    double height = map_height(frame, map->overview);
    double reach = clamped(sqrt(map->zones.areas[first_search_zone(map)]), height / MOST_ZOOM / 2,
                           height / LEAST_ZOOM / 2);

    map->has_gaps = shows_unscored_cells(map);
    map->close_up = frame_widen(frame, METRIC_EUCLIDEAN, box_at(map->starts[0]), reach, reach);
}

static Surface weighted(Surface surface, Weighting weighting)
{
    if (weighting.apply)
        weighting.apply(weighting.context, &surface);
    return surface;
}

/* The sites with a margin, in a frame that need not be their own. */
static Box around_sites(const Events *events, const Frame *frame)
{
    Box box = events->usual_extent;
    Point middle = box_middle(box);
    double shift = frame_unwrap(frame, middle).x - middle.x;
    Point metres = box_metres(frame, box);
    double margin = 0.06 * greater(metres.x, metres.y);

    return frame_widen(frame, METRIC_EUCLIDEAN,
                       (Box){box.left + shift, box.bottom, box.right + shift, box.top}, margin,
                       margin);
}

SearchMap search_map_of_fit(const Fit *fit, const SeriesMap *own, const Shape *area,
                            Weighting weighting)
{
    const Grid *grid = &own->map.grid;
    SearchMap map = {.meaning = fit->model.kind->meaning, .overview = grid_extent(grid)};
    bool probable = map.meaning != MEANING_PRIORITY;

    map.altered = own->cut || weighting.apply;

    /* Heavy tails make a probability model's own map far wider than its better zones. */
    if (probable)
    {
        map.surface = weighted(fit_fill(fit, &own->map, SCALE_RELATIVE), weighting);
        map.zones = size_search_zones(&map.surface, map.meaning, own->ground);
        map.overview = box_joined(around_sites(fit->events, &grid->frame),
                                  zone_extent(&map.surface, map.zones.thresholds[2]));
    }

    /* A prior need only cover the series' own map. */
    Grid wider =
        weighting.apply ? *grid : grid_widened(grid, box_for_map(&grid->frame, map.overview));

    if (!probable || grid_cells(&wider) > grid_cells(grid))
    {
        Map shown = map_within(&wider, area);

        surface_free(&map.surface);
        map.surface = weighted(fit_fill(fit, &shown, SCALE_RELATIVE), weighting);
        host_free((void *)shown.inside);
    }
    map.ground = lesser(own->ground, scored_area(&map.surface));
    if (!probable)
        map.zones = size_search_zones(&map.surface, map.meaning, map.ground);
    if (place_search_zones(&map.surface, &map.zones))
        finish_map(&map);
    return map;
}

SearchMap search_map_of_surface(Surface surface, const Events *events, Weighting weighting)
{
    SearchMap map = {.surface = weighted(surface, weighting), .meaning = MEANING_PRIORITY};
    const Frame *frame = &map.surface.grid.frame;
    Box series = events ? around_sites(events, frame) : (Box){0};
    double series_ground = frame_area(frame, series);

    map.ground = scored_area(&map.surface);
    map.overview = grid_extent(&map.surface.grid);

    bool roomy = series_ground > 0 && map.ground > ROOMY * series_ground;

    if (roomy)
        map.ground = series_ground;
    map.zones = size_search_zones(&map.surface, map.meaning, map.ground);
    if (!place_search_zones(&map.surface, &map.zones))
        return map;
    if (roomy)
        map.overview = box_joined(series, zone_extent(&map.surface, map.zones.thresholds[2]));
    finish_map(&map);
    return map;
}
