#include "core/studies/case_findings.h"

#include <string.h>

static bool is_among(const char *code, const char *const *codes)
{
    while (*codes && strcmp(code, *codes) != 0)
        codes++;
    return *codes != NULL;
}

/* CONCERNS if the reader need not be told, or is told elsewhere. */
static Concern concern_of(const Finding *finding)
{
    static const char *const codes[][4] = {[CONCERN_UNPLACED] = {"missing", "failed_geocode"},
                                           [CONCERN_FAR] = {"far_site", "stray", "swapped_axes"},
                                           [CONCERN_CROWDED] = {"busy_site"},
                                           [CONCERN_REPEATED_ID] = {"repeated_id"},
                                           [CONCERN_ODD_TIME] = {"far_time"},
                                           [CONCERN_IN_LINE] = {"collinear"},
                                           [CONCERNS] = {"few_sites", "missing_time"}};

    if (finding->severity == SEVERITY_INFO)
        return CONCERNS;
    for (int concern = 0; concern <= CONCERNS; concern++)
        if (is_among(finding->code, codes[concern]) &&
            (finding->ordinal > 0 || concern >= CONCERN_IN_LINE))
            return (Concern)concern;
    return CONCERN_OTHER;
}

static void take_finding(void *context, const Finding *finding)
{
    static const char *const of_defaults[] = {"raised_buffer", "no_grid", "too_wide", NULL};
    CaseFindings *findings = context;
    Concern concern = concern_of(finding);

    if (strcmp(finding->code, "summary") == 0 ||
        (findings->settings_given && is_among(finding->code, of_defaults)))
        return;
    if (concern < CONCERNS && findings->concerns[concern].count++ < NAMED_EVENTS)
        findings->concerns[concern].ordinals[findings->concerns[concern].count - 1] =
            finding->ordinal;
    if (findings->count++ >= LISTED_FINDINGS)
        return;

    Finding *listed = &findings->listed[findings->count - 1];
    size_t bytes = strlen(finding->message) + 1;

    *listed = *finding;
    listed->message = findings->settings_given && strcmp(finding->code, "far_site") == 0
                          ? NULL
                          : memcpy(NEW(char, bytes), finding->message, bytes);
}

FindingSink case_findings_sink(CaseFindings *findings)
{
    return (FindingSink){take_finding, findings};
}
