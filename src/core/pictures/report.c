#include "core/pictures/report.h"

#include <string.h>

#include "core/pictures/report_parts.h"
#include "core/pictures/svg.h"

enum
{
    PAGE_BYTES = 960000, /* a table may pass its room by a row and a note */
    MAX_MARKING_CHARACTERS = 100,
    SHORT_ID_BYTES = 6
};

/* clang-format off */
static const char page_style[] =
    "*{box-sizing:border-box;-webkit-print-color-adjust:exact;print-color-adjust:exact}"
    "body{font:14px/1.42 " FONTS ";color:" COLOUR_TEXT ";background:#fff;max-width:768px;"
        "margin:0 auto;padding:14px 24px}"
    /* Browsers repeat a table's header and footer on every printed page. */
    ".sheet{display:table;table-layout:fixed;width:100%}"
    ".top{display:table-header-group}.bottom{display:table-footer-group}"
    ".top,.bottom{break-inside:avoid}"
    ".marking{margin:0;padding:0 0 8px;text-align:center;font-size:12px;font-weight:bold;"
        "letter-spacing:.1em}"
    ".bottom .marking{padding:10px 0 0}"
    "h1{font-size:25px;line-height:1.15;margin:2px 0 6px}"
    "h1,bdi{overflow-wrap:anywhere}"
    "h2{font-size:17px;margin:0 0 3px}h3{font-size:13px;margin:10px 0 4px}"
    "h2,h3,h2+.meaning{break-after:avoid}"
    "p{margin:6px 0}"
    "section{margin-top:20px;padding-top:10px;border-top:1px solid " COLOUR_RULE ";"
        "break-inside:avoid}"
    "#people,#events,#other-people,#notes,#method{break-inside:auto}"
    ".kind,dt,#answers h2{margin:0;font-size:11px;font-weight:bold;letter-spacing:.08em;"
        "text-transform:uppercase;color:" COLOUR_ACCENT "}"
    ".over{display:flex;flex-wrap:wrap;justify-content:space-between;align-items:baseline;"
        "gap:0 16px}#summary{margin:0;font-size:12.5px}"
    "dl{display:flex;flex-wrap:wrap;gap:2px 24px;margin:0 0 4px}dd{margin:0}"
    "dt{color:" COLOUR_QUIET_TEXT ";font-size:10px}"
    ".notes{white-space:pre-wrap;font-size:13px}"
    "#answers{display:grid;grid-template-columns:1fr 1fr;gap:8px 24px;margin:8px 0 0;padding:8px 0 0;"
        "border-top:2px solid " COLOUR_TEXT ";font-size:13px;line-height:1.36}"
    "#answers>div{min-width:0}#answers p{margin:1px 0 0}"
    "#answers .lead{font-size:15px;font-weight:bold;line-height:1.25}"
    "#map{margin-top:10px;padding:0;border:0}"
    "svg[viewBox][role]{display:block;width:100%;height:auto}"
    ".key{display:flex;flex-wrap:wrap;gap:1px 12px;margin:5px 0 3px;font-size:12px}"
    ".key svg{vertical-align:-5px;margin-right:2px}"
    ".swatch{display:inline-block;width:11px;height:11px;margin:0 5px -1px 0;border:1px solid #999}"
    ".caution,.alert{padding:5px 10px;font-size:13px;background:#f4f0f7;"
        "border-left:4px solid " COLOUR_ZONE_1 "}"
    ".alert{background:#fff4dc;border-color:#b45f06}"
    ".meaning,.aside,small{color:" COLOUR_QUIET_TEXT ";font-size:12.5px}.meaning{margin:0 0 8px}";

static const char table_style[] =
    "table{width:100%;border-collapse:collapse;font-size:12.5px;font-variant-numeric:tabular-nums}"
    "tr{break-inside:avoid}"
    "th,td{padding:3px 6px;text-align:right;vertical-align:top;border-top:1px solid #e6e9ed}"
    "th{font-weight:normal}"
    "thead th{color:" COLOUR_QUIET_TEXT ";font-size:11.5px;font-weight:bold;border:0;"
        "border-bottom:1px solid " COLOUR_RULE ";vertical-align:bottom}"
    "tr>:first-child,.name,.prose td,#events td,#events th{text-align:left}"
    "#events th.name{width:9.5em}.people small{display:inline-block}"
    "#zones tbody th{white-space:nowrap}"
    ".name{min-width:5.5em}small{display:block;font-size:11.5px}.also>*{border:0;padding-top:0}"
    ".prose th{width:22%}.used>*,.error,.warning,tbody th.name{font-weight:bold}"
    ".error{color:#a4161a}.warning{color:#8a4a05}"
    ".bar{display:inline-block;width:12vw;max-width:110px;height:8px;margin-left:8px;"
        "background:#e6e9ed}.bar span{display:block;height:8px;background:#6f7d8c}"
    ".pair{display:flex;flex-wrap:wrap;gap:4px 36px}"
    "figure{flex:1 1 260px;margin:0;break-inside:avoid}figcaption{font-size:12.5px}"
    ".steps{display:grid;grid-template-columns:repeat(4,1fr);gap:10px}"
    ".steps figcaption{font-size:11.5px;line-height:1.3;margin-top:3px}"
    "@media screen and (max-width:540px){body{padding:12px}"
        "#answers{grid-template-columns:1fr;font-size:14px}.steps{grid-template-columns:1fr 1fr}"
        ".wide{display:none}.narrow{display:inline}th,td{padding:3px 4px}"
        /* A person's addresses go on lines of their own. */
        ".people tr{display:grid;grid-template-columns:3em 1fr 4.8em 7em;padding:3px 0;"
            "border-top:1px solid #e6e9ed}.people tr>*{border:0!important;padding:0}"
        ".people tr>:nth-child(2){grid-column:2/4}.people tr>:nth-child(4){grid-column:2}"
        ".people .also{border:0;padding-top:0}.people .also>:first-child{display:none}"
        ".people .also>:nth-child(2){grid-column:2}.people tr>:last-child{grid-column:4}"
        ".people tr>:nth-last-child(2){grid-column:3}"
        "#events thead{display:none}#events tr{display:block;padding:4px 0;border-top:1px solid #e6e9ed}"
        "#events tr>*{display:block;padding:0;border:0}"
        "#events tr>.mark{float:left;padding-right:8px}}"
    "@page{margin:10mm 13mm 13mm;@bottom-center{font:9px " FONTS ";color:" COLOUR_QUIET_TEXT ";"
        "content:'A profile orders a search. It is not evidence against anyone. Page ' "
        "counter(page) ' of ' counter(pages)}}"
    "@media print{body{max-width:none;padding:0;font-size:13px}"
        /* The map gives way, so that the first page holds it whatever is written above it. */
        ".front,#map{display:flex;flex-direction:column}.front{min-height:calc(100vh - 66px)}"
        "#map{flex:1;break-inside:auto}#map>svg{flex:1 1 0;min-height:250px;max-height:66.7vw}"
        "#answers,.caution,.alert,.notes{font-size:12px}.meaning,.aside,table{font-size:11.5px}"
        "th,td{padding:2px 6px}}";
/* clang-format on */

/* A map has room for short ids. Longer ones give way to numbers in order of date. */
static void number_events(const Report *report)
{
    const CaseFile *file = report->file;
    int count = report->captions ? file->request->series->element_count : 0;
    bool all_named = true;
    bool all_short = true;

    for (int i = 0; i < count; i++)
    {
        const char *id = report->captions[i].id;

        all_named &= id != NULL;
        all_short &= id && strnlen(id, SHORT_ID_BYTES + 1) <= SHORT_ID_BYTES;
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < count && !all_short; i++)
    {
        bool by_date = all_named && count == file->listed_count;

        report->captions[by_date ? file->listed[i].ordinal - 1 : i].number = i + 1;
        host_tick_at((size_t)i);
    }
}

static void add_marking(Markup *page, const Report *report, const char *where)
{
    if (!report->heading.marking)
        return;
    markup_add(page, "<div class='%s'><p class='marking'>", where);
    add_name(page, report->heading.marking, MAX_MARKING_CHARACTERS);
    markup_add(page, "</p></div>");
}

static void begin_page(Markup *page, const Report *report)
{
    markup_add(page, "<!DOCTYPE html><html lang='en'><head><meta charset='utf-8'>"
                     "<meta http-equiv='Content-Security-Policy' "
                     "content='default-src &#39;none&#39;; style-src &#39;unsafe-inline&#39;'>"
                     "<meta name='viewport' content='width=device-width,initial-scale=1'><title>");
    markup_text(page, report_title(report), MAX_TITLE_CHARACTERS);
    markup_add(page, "</title><style>%s%s</style></head><body><div class='sheet'>", page_style,
               table_style);
    add_marking(page, report, "top");
    markup_add(page, "<main>");
}

static void move_markup(Markup *page, Markup *part)
{
    if (part->length > 0)
        markup_add(page, "%s", part->text);
    host_free(part->text);
}

static void write_front(Markup *page, const Report *report)
{
    Markup close_up = {0};

    begin_page(page, report);
    markup_add(page, "<div class='front'>");
    write_heading(page, report);
    write_answers(page, report);
    if (report->file->mapped)
        write_maps(page, &close_up, report);
    markup_add(page, "</div>");
    write_long_notes(page, report);
    if (report->file->mapped)
        write_zones(page, report);
    move_markup(page, &close_up);
}

static void write_studies(Markup *page, const Report *report)
{
    if (!report->file->fitted)
        return;
    write_growth(page, report);
    write_influence(page, report);
    write_sensitivity(page, report);
    write_chance(page, report);
}

static size_t room_left(const Markup *page, size_t held_back)
{
    return page->length + held_back < PAGE_BYTES ? PAGE_BYTES - page->length - held_back : 0;
}

/* The sections of bounded size are written first, so that the tables can share what is left. */
void write_report(Markup *page, const Report *report)
{
    Markup times = {0};
    Markup studies = {0};
    Markup method = {0};

    number_events(report);
    write_front(page, report);
    write_times(&times, report);
    write_studies(&studies, report);
    write_method(&method, report);

    size_t listed = write_first_people(
        page, report, room_left(page, times.length + studies.length + method.length) / 3);
    size_t shares = listed < report->file->people.count ? 2 : 1;

    move_markup(page, &times);
    write_events(page, report, room_left(page, studies.length + method.length) / shares);
    move_markup(page, &studies);
    write_other_people(page, report, listed, room_left(page, method.length));
    move_markup(page, &method);
    markup_add(page, "</main>");
    add_marking(page, report, "bottom");
    markup_add(page, "</div></body></html>");
}
