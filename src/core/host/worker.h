/*
 * Private to the host layer: the state of a thread while it runs tasks. The host's own allocator
 * and errors belong to the main thread, so inside a task they are stood in for here.
 */
#ifndef GEOPROF_WORKER_H
#define GEOPROF_WORKER_H

#include <setjmp.h>

#include "core/host/host.h"

typedef enum
{
    EXIT_NONE,
    EXIT_NEEDS_SCRATCH,
    EXIT_FAILED,
    EXIT_CANCELLED
} TaskExit;

typedef struct ScratchBlock ScratchBlock;

typedef struct
{
    jmp_buf escape;
    TaskExit exit;
    Failure failure;
    char *scratch;
    size_t size, used, needed;
    ScratchBlock *last;
} Worker;

const Host *host_current(void);

/* NULL outside a task. */
Worker *worker_current(void);
void worker_set_current(Worker *worker);

_Noreturn void worker_exit(Worker *worker, TaskExit exit);
void *worker_allocate(Worker *worker, size_t bytes);
void worker_release(Worker *worker, void *block);

#endif
