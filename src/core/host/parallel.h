/*
 * Runs numbered tasks on a few threads, which are gone when the call returns or fails.
 * Results do not depend on the thread count as long as each task writes only its own outputs.
 */
#ifndef GEOPROF_PARALLEL_H
#define GEOPROF_PARALLEL_H

#include "core/host/host.h"

enum
{
    MAX_THREADS = 64
};

typedef void (*Task)(void *context, int index);

/*
 * Runs tasks 0 to count - 1. `nanoseconds` is a guess at all their work; small jobs start no
 * thread.
 *
 * A task may call any of the core, parallel_for included (which then runs in line), but never the
 * database. What it allocates comes from scratch space and is gone when it ends. When that space
 * runs out the task is stopped and later run again from its start, so a task must allocate before
 * it changes anything that it cannot simply write again. If tasks fail, the lowest one's error is
 * raised.
 */
void parallel_for(int count, double nanoseconds, Task task, void *context);

/* Runs task 0 and hands back its failure in place of raising it. Not inside a task. */
bool task_succeeds(Task task, void *context, Failure *failure);

#endif
