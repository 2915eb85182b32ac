/*
 * Runs the core's tests with no server. A test file defines tests with TEST, and the harness is
 * their host. Each test runs once as it is; then, if it was defined with TEST_ALLOCATIONS, again
 * with each allocation failing in turn and with a cancel at each tick in turn.
 */
#ifndef GEOPROF_HARNESS_H
#define GEOPROF_HARNESS_H

#include "core/geometry/raw_series.h"
#include "core/geometry/random.h"
#include "core/host/host.h"

void harness_register(const char *name, void (*test)(void), bool starve);

#define HARNESS_TEST(name, starve)                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        harness_register(#name, name, starve);                                                     \
    }                                                                                              \
    static void name(void)

#define TEST(name) HARNESS_TEST(name, false)
#define TEST_ALLOCATIONS(name) HARNESS_TEST(name, true) /* keep these small */

/* Ends the test as failed. */
_Noreturn void harness_fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

void harness_near(const char *file, int line, double actual, double expected, double tolerance);

#define CHECK(condition)                                                                           \
    ((condition) ? (void)0 : harness_fail(__FILE__, __LINE__, "%s", #condition))
#define CHECK_THAT(condition, ...)                                                                 \
    ((condition) ? (void)0 : harness_fail(__FILE__, __LINE__, __VA_ARGS__))
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    harness_near(__FILE__, __LINE__, (actual), (expected), (tolerance))

/* Runs `action` and returns the message that it failed with, or NULL. */
const char *failure_of(void (*action)(void *), void *context);

/* How many threads the core may use. Each test starts with 2. */
void harness_set_threads(int count);

/* The last notice or warning, or "". */
const char *harness_last_remark(void);

/* Standard normal (Box and Muller 1958). */
static inline double random_normal(Random *random)
{
    double radius = sqrt(-2 * log(random_uniform(random)));

    return radius * cos(2 * M_PI * random_uniform(random));
}

/* Checked events of weight 1, in SRID 0. */
Events plain_events(const Point *points, int count);

/* Longitude/latitude in degrees. */
Crs lonlat_crs(void);

#endif
