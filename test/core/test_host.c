#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "harness.h"

#include "core/host/parallel.h"
#include "core/host/sort.h"

enum
{
    TASKS = 200
};

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(sorting_and_selection_agree_with_qsort)
{
    for (int seed = 0; seed < 60; seed++)
    {
        Random random = random_stream(seed, 0);
        size_t count = 1 + (size_t)random_below(&random, seed % 2 ? 40 : 20000);
        Keyed *items = NEW(Keyed, count);
        double *sorted = NEW(double, count);
        double *values = NEW(double, count);

        for (size_t i = 0; i < count; i++)
        {
            double value = random_normal(&random);

            sorted[i] = values[i] = seed % 3 ? value * 1e6 : round(value * 2) + 0.0;
            items[i] = (Keyed){values[i], i};
        }
        qsort(sorted, count, sizeof *sorted, compare);
        sort_keyed(items, count);
        for (size_t i = 0; i < count; i++)
        {
            CHECK(items[i].key == sorted[i] && values[items[i].index] == sorted[i]);
            CHECK(i == 0 || sorted[i] > sorted[i - 1] || items[i].index > items[i - 1].index);
        }
        CHECK(select_rank(values, count, count / 3) == sorted[count / 3]);
        CHECK(select_median(values, count) == (sorted[(count - 1) / 2] + sorted[count / 2]) / 2);
    }
}

/* Later tasks need more scratch space than there is at first, and so are started again. */
static void count_in_scratch(void *context, int index)
{
    size_t size = (size_t)index * 10000 + 1;
    char *bytes = NEW(char, size);

    memset(bytes, 1, size);
    atomic_fetch_add((atomic_int *)context + index, bytes[size - 1]);
}

TEST_ALLOCATIONS(every_task_ends_exactly_once)
{
    atomic_int runs[TASKS] = {0};

    harness_set_threads(4);
    parallel_for(TASKS, 1e9, count_in_scratch, runs);
    for (int i = 0; i < TASKS; i++)
        CHECK(runs[i] == 1);
}

static void fail_from_50(void *context, int index)
{
    (void)context;
    if (index >= 50)
        host_fail(FAULT_DATA, NULL, "task %d", index);
}

static void run_failing_tasks(void *context)
{
    parallel_for(TASKS, 1e9, fail_from_50, context);
}

TEST(the_lowest_failure_is_raised_whatever_the_threads)
{
    for (int round = 0; round < 40; round++)
    {
        harness_set_threads(1 + round % 8);
        CHECK(strcmp(failure_of(run_failing_tasks, NULL), "task 50") == 0);
    }
}
