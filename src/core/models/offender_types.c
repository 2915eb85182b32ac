#include "core/models/offender_types.h"

#include <string.h>

#include "core/host/host.h"
#include "core/models/bayes.h"
#include "core/models/map_planning.h"
#include "core/models/series_statistics.h"

/* A less likely type is not worth a pass over the map. */
#define FAINT_TYPE 0.005

/* A less likely type does not widen the default map. */
#define UNMAPPED_TYPE 0.02

typedef struct
{
    int count;
    Fit fits[MAX_CLASSES];
    double shares[MAX_CLASSES];
    const char *likeliest;
    double likeliest_share;
} TypedFit;

static const char *copy_of(const char *text)
{
    size_t bytes = strlen(text) + 1;

    return memcpy(NEW(char, bytes), text, bytes);
}

static int type_index(TypedCasebook *casebook, const char *key)
{
    for (int i = 0; i < casebook->type_count; i++)
        if (strcmp(casebook->types[i].key, key) == 0)
            return i;
    if (casebook->type_count == MAX_CLASSES)
        host_fail(FAULT_LIMIT, "A type is a kind of offender, shared by many series.",
                  "the solved series are past the limit of %d types", MAX_CLASSES);
    if (!casebook->types)
        casebook->types = NEW_ZEROED(TypeCases, MAX_CLASSES);
    casebook->types[casebook->type_count].key = copy_of(key);
    return casebook->type_count++;
}

static void count_spelling(TypeCases *type, const char *spelling)
{
    for (int i = 0; i < MAX_SPELLINGS; i++)
    {
        if (!type->spellings[i])
            type->spellings[i] = copy_of(spelling);
        if (strcmp(type->spellings[i], spelling) == 0)
        {
            type->uses[i]++;
            return;
        }
    }
}

static const char *commonest_spelling(const TypeCases *type)
{
    int best = 0;

    for (int i = 1; i < MAX_SPELLINGS && type->spellings[i]; i++)
        if (type->uses[i] != type->uses[best]
                ? type->uses[i] > type->uses[best]
                : strcmp(type->spellings[i], type->spellings[best]) > 0)
            best = i;
    return type->spellings[best];
}

void typed_casebook_add(TypedCasebook *casebook, const Events *events, Point anchor,
                        TypeLabel label)
{
    if (!label.key)
        return;

    LabelledCase labelled = {.label = type_index(casebook, label.key)};
    TypeCases *type = &casebook->types[labelled.label];

    count_spelling(type, label.spelling);
    casebook_add(&type->casebook, events, anchor);
    if (!series_statistics(events, labelled.features))
    {
        type->single_sites++;
        return;
    }
    GROW(casebook->cases, casebook->capacity, casebook->count + 1);
    casebook->cases[casebook->count++] = labelled;
}

OffenderTypes calibrate_types(const TypedCasebook *casebook, const BayesModel *pooled)
{
    int count = casebook->type_count;
    OffenderTypes types = {.count = count, .items = NEW(OffenderType, count)};
    BayesModel *settings = NEW(BayesModel, count);
    LabelledCase *cases = NEW(LabelledCase, casebook->count);
    int ranks[MAX_CLASSES] = {0};

    for (int i = 0; i < count; i++)
    {
        const TypeCases *type = &casebook->types[i];

        for (int other = 0; other < count; other++)
            ranks[i] += strcmp(casebook->types[other].key, type->key) < 0;
        settings[i] =
            casebook_is_empty(&type->casebook) ? *pooled : calibrate(&type->casebook, pooled);
        types.items[ranks[i]] =
            (OffenderType){commonest_spelling(type), type->single_sites, &settings[i]};
    }
    for (size_t i = 0; i < casebook->count; i++)
    {
        cases[i] = casebook->cases[i];
        cases[i].label = ranks[cases[i].label];
        host_tick_at(i);
    }
    types.discriminant = discriminant_fit(cases, (int)casebook->count, count);
    host_free(cases);
    return types;
}

void type_probabilities(const OffenderTypes *types, const Events *events, double *probabilities)
{
    double statistics[FEATURES];
    double longer = 0;
    double single = 0;

    for (int i = 0; i < types->count; i++)
    {
        longer += types->discriminant.classes[i].cases;
        single += types->items[i].single_sites;
    }
    if (longer > 0 && series_statistics(events, statistics))
    {
        discriminant_probabilities(&types->discriminant, statistics, probabilities);
        return;
    }
    /* The shares among single crimes, with one more made up of the shares among all series. */
    for (int i = 0; i < types->count; i++)
    {
        double own = types->items[i].single_sites;

        probabilities[i] =
            (own + (own + types->discriminant.classes[i].cases) / (single + longer)) / (single + 1);
    }
}

int typed_series(const OffenderTypes *types)
{
    int series = 0;

    for (int i = 0; i < types->count; i++)
        series += types->items[i].single_sites + types->discriminant.classes[i].cases;
    return series;
}

static bool fit_types(Fit *fit)
{
    const OffenderTypes *types = fit->model.settings;
    TypedFit *state = fit->state = NEW_ZEROED(TypedFit, 1);
    double probabilities[MAX_CLASSES];
    double total = 0;

    type_probabilities(types, fit->events, probabilities);
    for (int i = 0; i < types->count; i++)
    {
        if (probabilities[i] < FAINT_TYPE || !model_fit(bayes_model(types->items[i].settings),
                                                        fit->events, &state->fits[state->count]))
            continue;
        total += state->shares[state->count++] = probabilities[i];
        if (probabilities[i] > state->likeliest_share)
        {
            state->likeliest = types->items[i].name;
            state->likeliest_share = probabilities[i];
        }
    }
    for (int i = 0; i < state->count; i++)
        state->shares[i] /= total;
    return state->count > 0;
}

static Map plan_types(Fit *fit, const GridOptions *options)
{
    const TypedFit *state = fit->state;
    Box area = box_empty();
    double cell = INFINITY;

    for (int i = 0; i < state->count; i++)
    {
        if (state->shares[i] < lesser(UNMAPPED_TYPE, state->likeliest_share))
            continue;

        Box own = bayes_default_area(&state->fits[i]);

        area = box_with(box_with(area, (Point){own.left, own.bottom}), (Point){own.right, own.top});
        cell = lesser(cell, bayes_default_cell(&state->fits[i]));
    }
    return density_map_for_cell(fit->events, options, area, cell);
}

static Surface fill_types(const Fit *fit, const Map *map, Scale scale)
{
    const TypedFit *state = fit->state;
    Surface sum = surface_new(&map->grid, true);

    for (int i = 0; i < state->count; i++)
    {
        Surface part = fit_fill(&state->fits[i], &(Map){map->grid, NULL}, SCALE_RAW);

        for (size_t cell = 0; cell < grid_cells(&map->grid); cell++)
        {
            sum.wide[cell] =
                (i > 0 ? sum.wide[cell] : 0) + state->shares[i] * surface_at(&part, cell);
            host_tick_at(cell);
        }
        surface_free(&part);
    }
    surface_keep(&sum, map->inside);
    surface_finish(&sum, &(Scaling){.scale = scale, .tails_vanish = true, .wide = true});
    return sum;
}

static void score_types(const Fit *fit, const Point *places, size_t count, double *log_scores)
{
    const TypedFit *state = fit->state;
    double *part = NEW(double, count);

    memset(log_scores, 0, count * sizeof *log_scores);
    for (int i = 0; i < state->count; i++)
    {
        state->fits[i].model.kind->score(&state->fits[i], places, count, part);
        for (size_t place = 0; place < count; place++)
            log_scores[place] += state->shares[i] * exp(part[place]);
    }
    for (size_t place = 0; place < count; place++)
        log_scores[place] = log(log_scores[place]);
    host_free(part);
}

static Description describe_types(const Fit *fit)
{
    const OffenderTypes *types = fit->model.settings;
    const TypedFit *state = fit->state;
    size_t bytes = strlen(state->likeliest);

    /* Cutting a long name short could split a character. */
    return description_of("A Bayesian model of the anchor, calibrated on %d solved series of %d "
                          "types, which are mixed by their probabilities. The likeliest is %s, at "
                          "%.0f%%.",
                          typed_series(types), types->count,
                          bytes <= 40 ? state->likeliest : "one with a long name",
                          100 * state->likeliest_share);
}

Model typed_model(const OffenderTypes *types)
{
    static const ModelKind kind = {.meaning = MEANING_ANCHOR_DENSITY,
                                   .fit = fit_types,
                                   .plan_map = plan_types,
                                   .fill = fill_types,
                                   .score = score_types,
                                   .describe = describe_types};

    return (Model){&kind, types};
}

const OffenderTypes *model_types(Model model)
{
    return model.kind == typed_model(NULL).kind ? model.settings : NULL;
}
