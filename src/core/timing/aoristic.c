#include "core/timing/aoristic.h"

#include "core/host/host.h"

#define MICROSECONDS_AN_HOUR 3600e6

/* Day 0 is a Saturday. */
#define FIRST_HOUR_OF_DAY_0 (5 * HOURS_A_DAY)

/* The heaviest event's weight in a tally. It leaves room for the most events that a series has. */
#define FULL_WEIGHT 0x1p100

/* Sums in whole numbers do not depend on the events' order, and leave an empty hour at exactly 0.
 */
typedef struct
{
    __int128 every_hour;
    __int128 steps[2 * HOURS_A_WEEK]; /* over the hour before, through two weeks */
} HourTally;

/* Adds `amount` to each of `count` hours, from the one that is `first` hours after day 0 began. */
static void add_hours(HourTally *tally, int64_t first, int64_t count, double amount)
{
    int64_t hour = ((first + FIRST_HOUR_OF_DAY_0) % HOURS_A_WEEK + HOURS_A_WEEK) % HOURS_A_WEEK;
    __int128 each = (__int128)amount;

    tally->every_hour += each * (count / HOURS_A_WEEK);
    tally->steps[hour] += each;
    tally->steps[hour + count % HOURS_A_WEEK] -= each;
}

static void add_window(HourTally *tally, TimeWindow window, double weight)
{
    double from = microseconds_of(window.start) / MICROSECONDS_AN_HOUR;
    double to = microseconds_of(window_close(window)) / MICROSECONDS_AN_HOUR;
    double first = floor(from);
    double last = floor(to);

    if (first == last)
    {
        add_hours(tally, (int64_t)first, 1, weight);
        return;
    }

    double rate = weight / (to - from);

    add_hours(tally, (int64_t)first, 1, rate * (first + 1 - from));
    if (last > first + 1)
        add_hours(tally, (int64_t)first + 1, (int64_t)(last - first) - 1, rate);
    add_hours(tally, (int64_t)last, 1, rate * (to - last));
}

void aoristic_shares(const DatedEvents *dated, double shares[HOURS_A_WEEK])
{
    HourTally tally = {0};
    __int128 hours[HOURS_A_WEEK] = {0};
    __int128 running = 0;
    double heaviest = 0;
    double total = 0;

    for (int i = 0; i < dated->count; i++)
    {
        heaviest = greater(heaviest, dated->items[i].event->weight);
        host_tick_at((size_t)i);
    }
    for (int i = 0; i < dated->count; i++)
    {
        add_window(&tally, dated->items[i].window,
                   dated->items[i].event->weight / heaviest * FULL_WEIGHT);
        host_tick_at((size_t)i);
    }
    for (int hour = 0; hour < 2 * HOURS_A_WEEK; hour++)
        hours[hour % HOURS_A_WEEK] += running += tally.steps[hour];
    for (int hour = 0; hour < HOURS_A_WEEK; hour++)
        total += shares[hour] = (double)(hours[hour] + tally.every_hour);
    for (int hour = 0; hour < HOURS_A_WEEK; hour++)
        shares[hour] /= total;
}
