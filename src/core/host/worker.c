#include "core/host/worker.h"

#include <pthread.h>

/* Scratch space is a stack: a freed block comes back once everything above it is free too. */
struct ScratchBlock
{
    ScratchBlock *previous;
    size_t used_before;
    bool freed;
};

enum
{
    CACHE_LINE = 64
};

/* Not _Thread_local, whose first use in a loaded library allocates. */
static pthread_key_t current_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static void create_key(void)
{
    pthread_key_create(&current_key, NULL);
}

Worker *worker_current(void)
{
    pthread_once(&key_once, create_key);
    return pthread_getspecific(current_key);
}

void worker_set_current(Worker *worker)
{
    pthread_setspecific(current_key, worker);
}

void worker_exit(Worker *worker, TaskExit exit)
{
    worker->exit = exit;
    longjmp(worker->escape, 1);
}

void *worker_allocate(Worker *worker, size_t bytes)
{
    size_t start = worker->used + sizeof(ScratchBlock);

    start += -((uintptr_t)worker->scratch + start) % CACHE_LINE;
    if (start + bytes > worker->size)
    {
        worker->needed = start + bytes + CACHE_LINE;
        worker_exit(worker, EXIT_NEEDS_SCRATCH);
    }

    ScratchBlock *block = (ScratchBlock *)(void *)(worker->scratch + start) - 1;

    *block = (ScratchBlock){worker->last, worker->used, false};
    worker->last = block;
    worker->used = start + bytes;
    return block + 1;
}

void worker_release(Worker *worker, void *block)
{
    /* What the caller handed in stays the host's to free. */
    if ((uintptr_t)block - (uintptr_t)worker->scratch > worker->size)
        return;
    ((ScratchBlock *)block - 1)->freed = true;
    while (worker->last && worker->last->freed)
    {
        worker->used = worker->last->used_before;
        worker->last = worker->last->previous;
    }
}
