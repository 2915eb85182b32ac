#include "harness.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/engine/instructions.h"

enum
{
    MAX_TESTS = 256,
    EVERY_STEP_UP_TO = 400 /* later steps are sampled */
};

typedef enum
{
    END_PASSED,
    END_FAILED,
    END_RAISED,
    END_STARVED
} End;

/* Blocks are listed so that all are freed after a test, as the database would. */
typedef struct Block
{
    _Alignas(16) struct Block *previous;
    struct Block *next;
} Block;

static struct
{
    const char *name;
    void (*run)(void);
    bool starve;
} tests[MAX_TESTS];

static int test_count;
static int thread_count;
static Block blocks = {&blocks, &blocks};
static jmp_buf test_end;
static jmp_buf *catcher;
static char message[2 * HOST_MESSAGE_BYTES];
static char last_remark[HOST_MESSAGE_BYTES];
static long allocations, failing_allocation, cancelled_tick;
static atomic_long ticks;

void harness_register(const char *name, void (*test)(void), bool starve)
{
    tests[test_count].name = name;
    tests[test_count].run = test;
    tests[test_count++].starve = starve;
}

static void *allocate(size_t bytes)
{
    if (++allocations == failing_allocation)
        longjmp(test_end, END_STARVED);

    Block *block = malloc(sizeof(Block) + bytes);

    if (!block)
        abort();
    *block = (Block){&blocks, blocks.next};
    blocks.next->previous = block;
    blocks.next = block;
    return block + 1;
}

static void release(void *memory)
{
    Block *block = (Block *)memory - 1;

    block->previous->next = block->next;
    block->next->previous = block->previous;
    free(block);
}

static void release_all(void)
{
    for (Block *block = blocks.next, *next = NULL; block != &blocks; block = next)
    {
        next = block->next;
        free(block);
    }
    blocks = (Block){&blocks, &blocks};
}

static void fail(Fault fault, const char *text, const char *hint)
{
    (void)fault;
    (void)hint;
    (void)snprintf(message, sizeof message, "%s", text);
    longjmp(catcher ? *catcher : test_end, END_RAISED);
}

static void remark(Remark kind, const char *text, const char *hint)
{
    (void)kind;
    (void)hint;
    (void)snprintf(last_remark, sizeof last_remark, "%s", text);
}

static Interrupt interrupt(void)
{
    long tick = atomic_fetch_add(&ticks, 1) + 1;

    return cancelled_tick > 0 && tick >= cancelled_tick ? INTERRUPT_CANCEL : INTERRUPT_NONE;
}

static void tick(void)
{
    longjmp(test_end, END_STARVED);
}

static int threads(void)
{
    return thread_count;
}

void harness_fail(const char *file, int line, const char *format, ...)
{
    int length = snprintf(message, sizeof message, "%s:%d: ", file, line);
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message + length, sizeof message - (size_t)length, format, arguments);
    va_end(arguments);
    longjmp(test_end, END_FAILED);
}

void harness_near(const char *file, int line, double actual, double expected, double tolerance)
{
    if (!(fabs(actual - expected) <= tolerance))
        harness_fail(file, line, "%.12g is not within %g of %.12g", actual, tolerance, expected);
}

const char *failure_of(void (*action)(void *), void *context)
{
    jmp_buf here;

    catcher = &here;
    if (setjmp(here) != 0)
    {
        catcher = NULL;
        return message;
    }
    action(context);
    catcher = NULL;
    return NULL;
}

void harness_set_threads(int count)
{
    thread_count = count;
}

const char *harness_last_remark(void)
{
    return last_remark;
}

Events plain_events(const Point *points, int count)
{
    Event *items = NEW(Event, count);
    Crs crs = crs_plain();
    Events events;

    for (int i = 0; i < count; i++)
        items[i] = (Event){points[i], 1, i + 1, 0};
    CHECK(events_prepare(&crs, &(RawSeries){.items = items, .count = count}, &events));
    return events;
}

Crs lonlat_crs(void)
{
    return (Crs){.srid = 4326, .ground = GROUND_LONLAT, .unit = M_PI / 180, .turn = 360};
}

/* Whether the test passed, or was stopped by the planted failure. */
static bool survives(int test, long allocation, long cancel)
{
    volatile bool passed = true;

    allocations = 0;
    atomic_store(&ticks, 0);
    failing_allocation = allocation;
    cancelled_tick = cancel;
    thread_count = 2;
    catcher = NULL;
    last_remark[0] = '\0';
    instructions_cap(INSTRUCTIONS_AVX512);
    switch (setjmp(test_end))
    {
    case END_PASSED:
        tests[test].run();
        break;
    case END_STARVED:
        break;
    default:
        passed = false;
    }
    release_all();
    return passed;
}

static bool passes(int test)
{
    bool passed = survives(test, 0, 0);
    long allocation_count = tests[test].starve ? allocations : 0;
    long tick_count = tests[test].starve ? atomic_load(&ticks) : 0;

    for (long step = 1; passed && step <= allocation_count; step++)
        passed = survives(test, step, 0);
    for (long step = 1; passed && step <= tick_count;
         step += step < EVERY_STEP_UP_TO ? 1 : step / 8)
        passed = survives(test, 0, step);
    return passed;
}

int main(void)
{
    static const Host host = {allocate, release, fail, remark, tick, interrupt, threads};
    int failures = 0;

    host_install(&host);
    for (int test = 0; test < test_count; test++)
    {
        bool passed = passes(test);

        printf("%s %s%s%s\n", passed ? "ok" : "not ok", tests[test].name, passed ? "" : ": ",
               passed ? "" : message);
        (void)fflush(stdout);
        failures += !passed;
    }
    return failures > 0;
}
