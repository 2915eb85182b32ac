#include "core/pictures/report.h"

#include <string.h>

#include "core/geometry/region.h"
#include "core/pictures/heat.h"
#include "core/pictures/marks.h"
#include "core/pictures/panels.h"
#include "core/pictures/svg.h"
#include "core/readers/zones.h"

enum
{
    LISTED_PLACES = 25,
    LISTED_MISSES = 5,
    LISTED_FINDINGS = 12
};

static const char style[] =
    "*{box-sizing:border-box;-webkit-print-color-adjust:exact;print-color-adjust:exact}"
    "body{font:14px/1.45 " FONTS ";color:#23272e;background:#fff;max-width:768px;margin:0 auto;"
    "padding:28px 24px}"
    "h1{font-size:26px;line-height:1.2;margin:2px 0 10px}"
    "h1,bdi{overflow-wrap:anywhere}"
    "h2{font-size:17px;margin:0 0 3px;break-after:avoid}"
    "h3{font-size:13px;margin:4px 0}"
    "p{margin:6px 0}"
    "section{margin-top:22px;padding-top:12px;border-top:1px solid #c9ced6;break-inside:avoid}"
    "#map{margin-top:12px;padding:0;border:0;break-inside:auto}"
    "svg[role]{display:block;width:100%;height:auto}"
    ".kind{margin:0;color:#8c2981;font-size:12px;font-weight:bold;letter-spacing:.08em;"
    "text-transform:uppercase}"
    ".caution,.alert{padding:7px 12px;background:#f4f0f7;border-left:4px solid #3b0f70}"
    ".alert{background:#fff4dc;border-color:#b45f06}"
    ".meaning,.aside{color:#5a6270;font-size:13px}.meaning{margin:0 0 8px}"
    "table{width:100%;border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums}"
    "th,td{padding:3px 8px;text-align:right;vertical-align:top;border-bottom:1px solid #e6e9ed}"
    "th{font-weight:normal}"
    "thead th{color:#5a6270;font-size:12px;font-weight:bold;border-color:#c9ced6;"
    "vertical-align:bottom}"
    "tr>:first-child,.name,.prose td{text-align:left}"
    ".prose th{width:22%}.used>*,.error,.warning{font-weight:bold}"
    ".error{color:#a4161a}.warning{color:#8a4a05}"
    ".swatch{display:inline-block;width:11px;height:11px;margin:0 7px -1px 0;"
    "border:1px solid #999}"
    ".bar{display:inline-block;width:14vw;max-width:110px;height:8px;margin-left:8px;"
    "background:#e6e9ed}.bar span{display:block;height:8px;background:#6f7d8c}"
    ".pair{display:flex;flex-wrap:wrap;gap:12px 36px}"
    "figure{flex:1 1 260px;margin:0}figcaption{font-size:13px}"
    "@page{margin:14mm;@bottom-center{font:10px " FONTS ";color:#5a6270;"
    "content:'A profile orders a search. It is not evidence against anyone. Page ' counter(page)}}"
    "@media print{body{max-width:none;padding:0;font-size:13px}}";

static void take_finding(void *context, const Finding *finding)
{
    static const char *const names[] = {"Error", "Warning", "Note"};
    Findings *findings = context;

    /* The summary describes the default profile, which this one need not be. */
    if (strcmp(finding->code, "summary") == 0)
        return;
    findings->counts[finding->severity]++;
    if (findings->listed == LISTED_FINDINGS)
        return;
    findings->listed++;
    markup_add(&findings->rows, "<tr><th class='%s'>%s</th><td>", severity_name(finding->severity),
               names[finding->severity]);
    markup_text(&findings->rows, finding->message, 2 * HOST_MESSAGE_BYTES);
    markup_add(&findings->rows, "</td></tr>");
}

FindingSink findings_sink(Findings *findings)
{
    return (FindingSink){take_finding, findings};
}

static size_t problem_count(const Findings *findings)
{
    return findings->counts[SEVERITY_ERROR] + findings->counts[SEVERITY_WARNING];
}

static void add_head(Markup *page, const char *given_title)
{
    const char *title = given_title ? given_title : "Where to search first";

    markup_add(page, "<!DOCTYPE html><html lang='en'><head><meta charset='utf-8'>"
                     "<meta http-equiv='Content-Security-Policy' "
                     "content='default-src &#39;none&#39;; style-src &#39;unsafe-inline&#39;'>"
                     "<meta name='viewport' content='width=device-width,initial-scale=1'><title>");
    markup_text(page, title, MAX_TITLE_CHARACTERS);
    markup_add(page,
               "</title><style>%s</style></head><body><header>"
               "<p class='kind'>Geographic profile</p><h1><bdi>",
               style);
    markup_text(page, title, MAX_TITLE_CHARACTERS);
    markup_add(page, "</bdi></h1>");
}

static void add_best_zone(Markup *page, const Surface *surface, const Ranking *ranking)
{
    const Frame *frame = &surface->grid.frame;
    Zone zone = zone_measure(surface, band_from(zone_threshold(surface, RULE_AREA, 0.1)));

    markup_add(page, "The best %s of the %s mapped covers <b>%s</b>.",
               percent_words(zone.weight / ranking->total).text,
               area_words(frame, ranking_area(ranking)).text, area_words(frame, zone.area).text);
}

/* The server's warnings reach whoever ran the query, but not whoever is handed the page. */
static void add_method_alerts(Markup *page, const Events *events, const Method *method)
{
    const Grid *grid = &method->plan.map.grid;
    double buffer = method->plan.curve.peak;
    int first = 0;
    int outside = method->grid.area ? count_sites_outside(events, method->grid.area, &first) : 0;

    if (grid_is_coarse(buffer, grid, &method->grid))
        markup_add(page,
                   "<p class='alert'>Cells of %s are too coarse for a buffer of %s, so which of "
                   "them score best is partly luck.</p>",
                   length_words(&grid->frame, grid_cell_size(grid)).text,
                   length_words(&grid->frame, buffer).text);
    if (outside > 0)
        markup_add(page,
                   "<p class='alert'>The given area leaves out %s, %s event %d. Ground outside it "
                   "is not ranked, and a test against chance within it misleads.</p>",
                   count_words((size_t)outside, "site").text,
                   outside == 1 ? "that of" : "among them that of", first);
}

static void add_summary(Markup *page, const Report *report, const Ranking *ranking)
{
    const Scene *scene = &report->scene;
    const Events *events = scene->events;

    if (events)
        markup_add(page, "<p id='summary'><b>%s</b> at %s. ",
                   count_words((size_t)events->count, "event").text,
                   count_words((size_t)events->site_count, "site").text);
    else
        markup_add(page, "<p id='summary'><b>No usable event.</b> ");
    if (ranking)
        add_best_zone(page, scene->surface, ranking);
    else if (scene->surface)
        markup_add(page, "The surface has no cell with a score.");
    else
        markup_add(page, "There is no profile: that takes events at two sites or more%s.",
                   events ? ", or a given buffer <i>b</i>" : "");
    if (ranking && !report->method)
        markup_add(page, " The surface was supplied, so how it was made is not shown here.");
    markup_add(page,
               "</p><p class='caution'><b>A profile orders a search. It is not evidence against "
               "anyone,</b> and clears no one.%s</p>",
               report->method
                   ? " It assumes one offender who sets out from one base within the map."
                   : "");
    if (ranking && problem_count(&report->findings) > 0)
        markup_add(page, "<p class='alert'>The data check below found %s. Read it first.</p>",
                   count_words(problem_count(&report->findings), "problem").text);
    if (ranking && report->method)
        add_method_alerts(page, events, report->method);
    markup_add(page, "</header>");
}

static void panel_map(Markup *page, const Scene *scene, Markup *close_up)
{
    markup_add(page, "<section id='map'>");
    draw_page_maps(page, close_up, scene);
    markup_add(page,
               "<p class='meaning'>SearchEffort the darkest ground first. The colours rank the "
               "ground; they do not say how likely anyone is to live there.</p></section>");
}

static void panel_close_up(Markup *page, Markup *close_up)
{
    if (close_up->length == 0)
        return;
    panel_begin(page, "close-up", "Around the best cell",
                "The same map, enlarged. A zone&#39;s edge is no boundary on the ground: what lies "
                "beyond it is searched later, not ruled out.");
    markup_add(page, "%s</section>", close_up->text);
    host_free(close_up->text);
}

static void add_swatch(Markup *page, int shade)
{
    markup_add(page, "<span class='swatch' style='background:%s'></span>",
               heat_shades[shade].colour);
}

static size_t places_from(const Scene *scene, double threshold)
{
    size_t count = 0;

    while (count < scene->ranked_count && scene->ranked[count].score >= threshold)
        host_tick_at(count++);
    return count;
}

/* `thresholds` are those of the default zones. */
static void panel_zones(Markup *page, const Scene *scene, const Ranking *ranking,
                        const double *thresholds)
{
    const Frame *frame = &scene->surface->grid.frame;
    Point peak =
        frame_wrap(frame, cell_center(&scene->surface->grid, surface_peak(scene->surface)));
    double cell = lesser(scene->surface->grid.cell_width, scene->surface->grid.cell_height);
    int decimals = (int)clamped(ceil(1 - log10(cell)), 0, 12);
    bool swollen = false;

    panel_begin(page, "zones", "SearchEffort zones",
                "Each zone is the best-scoring share of the mapped area, and includes the zones "
                "above it. Its percentage is an amount of ground, not the chance of finding "
                "anyone in it.");
    markup_add(page,
               "<table><thead><tr><th>Zone</th><th>Area</th><th>Share of the map</th>%s</tr>"
               "</thead>",
               scene->ranked_count > 0 ? "<th>Places inside</th>" : "");
    for (int i = 0; i < OUTLINED_SHADES; i++)
    {
        Zone zone = zone_measure(scene->surface, band_from(thresholds[i]));

        swollen |= zone_is_swollen(zone.weight / ranking->total, heat_shades[i].level);
        markup_add(page, "<tr><th>");
        add_swatch(page, i);
        markup_add(page, "Best %g%%</th><td>%s</td><td>%s</td>", 100 * heat_shades[i].level,
                   area_words(frame, zone.area).text,
                   percent_words(zone.weight / ranking->total).text);
        if (scene->ranked_count > 0)
            markup_add(page, "<td>%s of %s</td>",
                       number_words((double)places_from(scene, thresholds[i])).text,
                       number_words((double)scene->ranked_count).text);
        markup_add(page, "</tr>");
    }
    markup_add(page,
               "</table><p class='aside'>The best cell is at x&#160;%.*f, y&#160;%.*f "
               "(SRID&#160;%d).%s</p></section>",
               decimals, peak.x, decimals, peak.y, frame->srid,
               swollen ? " A zone takes whole cells and all that tie with them, so some are larger "
                         "than their names; the map shades those cells by their hit score."
                       : "");
}

static void place_row(Markup *page, const Scene *scene, Ranking *ranking, const double *shades,
                      size_t index)
{
    const Frame *frame = &scene->surface->grid.frame;
    const RankedPlace *ranked_place = &scene->ranked[index];
    SearchEffort search = ranking_search(ranking, ranked_place->score);
    int shade = 0;

    markup_add(page, "<tr><td>%s</td><th class='name'><bdi>",
               isnan(ranked_place->score) ? "&#8211;" : words_of("%d", ranked_place->rank).text);
    markup_place(page, scene, index, MAX_LABEL_CHARACTERS);
    markup_add(page, "</bdi></th>");
    if (isnan(ranked_place->score))
    {
        markup_add(
            page, "<td colspan='2' class='aside'>not scored: %s%s</td></tr>",
            ranked_place->distance > 0 ? length_words(frame, ranked_place->distance).text : "",
            ranked_place->distance > 0 ? " outside the area" : "on ground that was left out");
        return;
    }
    while (shade < SHADES - 1 && ranked_place->score < shades[shade])
        shade++;
    markup_add(page, "<td>%s</td><td>%s ", area_words(frame, search.search_area).text,
               percent_words(search.hit_score).text);
    add_swatch(page, shade);
    markup_add(page, "</td></tr>");
}

static void panel_places(Markup *page, const Scene *scene, Ranking *ranking)
{
    size_t hits = places_from(scene, -INFINITY);
    size_t misses = scene->ranked_count - hits;
    size_t listed =
        (size_t)lesser((double)hits + lesser((double)misses, LISTED_MISSES), LISTED_PLACES);
    double shades[SHADES];

    shade_thresholds(scene->surface, shades);
    panel_begin(page, "places", "Places, in order of search",
                "A hit score of 5% means that a search of the best ground first reaches the place "
                "within 5% of the area. It is no measure of guilt: in any list some place comes "
                "first, and one in twenty random spots on the map scores that well.");
    markup_add(page,
               "<table><thead><tr><th style='width:56px'>Rank</th><th class='name'>ShownPlace</th>"
               "<th>Area searched to reach it</th><th>Hit score</th></tr></thead>");
    for (size_t i = 0; i < listed; i++)
        place_row(page, scene, ranking, shades, i);
    markup_add(page, "</table><p class='aside'>");
    if (misses > 0)
        markup_add(
            page,
            "Outside the scored area: %s, neither ranked nor ruled out. Only a profile over a "
            "wider area can rank them. ",
            count_words(misses, "place").text);
    if (listed < scene->ranked_count)
        markup_add(page, "These are the first %zu of %s; <code>geoprof_rank</code> lists all.",
                   listed, count_words(scene->ranked_count, "place").text);
    markup_add(page, "</p></section>");
}

static void panel_check(Markup *page, const Findings *findings)
{
    size_t total = problem_count(findings) + findings->counts[SEVERITY_INFO];

    panel_begin(page, "check", "Data check",
                "The check looks for missing, repeated and implausible locations, and for patterns "
                "that mislead a profile made with the default settings. It cannot tell whether the "
                "events are the work of one offender.");
    if (total == 0)
        markup_add(page, "<p>No problem was found.</p>");
    else
        markup_add(page, "<table class='prose'>%s</table>", findings->rows.text);
    if (total > findings->listed)
        markup_add(
            page, "<p class='aside'>The first %zu of %s. <code>geoprof_check</code> lists all.</p>",
            findings->listed, count_words(total, "finding").text);
    markup_add(page, "</section>");
}

static bool is_weighted(const Events *events)
{
    for (size_t i = 0; i < (size_t)events->count; i++)
    {
        if (events->items[i].weight != events->items[0].weight)
            return true;
        host_tick_at(i);
    }
    return false;
}

static const char *buffer_source(const Events *events, const Method *method)
{
    if (!isnan(method->options.b))
        return "as given";
    return method->plan.curve.peak > default_buffer(events, method->plan.metric)
               ? "raised to the width of two cells"
               : "half the mean distance between nearest sites";
}

static void panel_parameters(Markup *page, const Events *events, const Method *method)
{
    static const char *const metrics[] = {"Manhattan: along the map&#39;s two axes",
                                          "Euclidean: in a straight line",
                                          "Chebyshev: the longer of the two axes"};
    const Curve *curve = &method->plan.curve;
    const Grid *grid = &method->plan.map.grid;

    panel_begin(
        page, "parameters", "Parameters",
        "Rossmo&#39;s formula scores ground highest at the distance <i>b</i> from an event, "
        "and less when nearer or farther. These settings are assumptions about how "
        "offenders travel, not findings about this one.");
    markup_add(page,
               "<table class='prose'><tr><th>Buffer <i>b</i></th><td>%s, %s</td></tr>"
               "<tr><th>Exponents</th><td><i>f</i> = %g beyond the buffer, <i>g</i> = %g within it"
               "</td></tr><tr><th>Distance</th><td>%s</td></tr>"
               "<tr><th>Weights</th><td>%s</td></tr>"
               "<tr><th>Grid</th><td>%d &#215; %d cells of %s, over %s</td></tr></table></section>",
               length_words(&grid->frame, curve->peak).text, buffer_source(events, method),
               curve->f, curve->g, metrics[method->plan.metric],
               is_weighted(events) ? "As given: some events count for more than others"
                                   : "All events count equally",
               grid->columns, grid->rows, length_words(&grid->frame, grid_cell_size(grid)).text,
               method->grid.area ? "the given area" : "the events and a margin around them");
}

void write_report(Markup *page, const Report *report)
{
    const Scene *scene = &report->scene;
    Levels levels = default_levels(RULE_AREA);
    double thresholds[OUTLINED_SHADES];
    bool scored = scene->surface && zone_thresholds(scene->surface, &levels, thresholds);
    Ranking ranking = scored ? ranking_new(scene->surface) : (Ranking){0};

    add_head(page, report->title);
    add_summary(page, report, scored ? &ranking : NULL);
    if (scored)
    {
        Markup close_up = {0};

        panel_map(page, scene, &close_up);
        panel_zones(page, scene, &ranking, thresholds);
        panel_close_up(page, &close_up);
        if (scene->ranked_count > 0)
            panel_places(page, scene, &ranking);
        ranking_free(&ranking);
    }
    panel_check(page, &report->findings);
    if (scored && report->method)
    {
        panel_parameters(page, scene->events, report->method);
        panel_sensitivity(page, scene, report->method);
        panel_influence(page, scene, report->method);
        panel_chance(page, scene, report->method);
    }
    markup_add(page, "</body></html>");
}
