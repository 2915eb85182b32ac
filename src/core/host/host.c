#include "core/host/host.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/host/worker.h"

/* Fresh memory is slow to touch, so large blocks are written in pieces with a tick between. */
#define PIECE_BYTES ((size_t)1 << 22)

static const Host *host;

void host_install(const Host *installed)
{
    host = installed;
}

const Host *host_current(void)
{
    return host;
}

void *host_allocate(size_t count, size_t size)
{
    Worker *worker = worker_current();
    size_t bytes = 0;

    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 8)
        host_fail(FAULT_LIMIT, NULL, "the call needs more memory than a machine can have");
    return worker ? worker_allocate(worker, bytes) : host->allocate(bytes);
}

/* Copies `from`, or writes zeros if it is NULL. */
static void write_in_pieces(char *to, const char *from, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += PIECE_BYTES)
    {
        size_t piece = bytes - done < PIECE_BYTES ? bytes - done : PIECE_BYTES;

        if (done > 0)
            host_tick();
        if (from)
            memcpy(to + done, from + done, piece);
        else
            memset(to + done, 0, piece);
    }
}

void *host_allocate_zeroed(size_t count, size_t size)
{
    char *block = host_allocate(count, size);

    write_in_pieces(block, NULL, count * size);
    return block;
}

void host_copy(void *to, const void *from, size_t bytes)
{
    write_in_pieces(to, from, bytes);
}

void host_free(void *block)
{
    Worker *worker = worker_current();

    if (block && worker)
        worker_release(worker, block);
    else if (block)
        host->release(block);
}

void *host_grow(void *items, size_t *capacity, size_t needed, size_t size)
{
    if (needed <= *capacity)
        return items;

    size_t grown = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *larger = host_allocate(grown, size);

    host_copy(larger, items, *capacity * size);
    host_free(items);
    *capacity = grown;
    return larger;
}

void host_fail(Fault fault, const char *hint, const char *format, ...)
{
    Worker *worker = worker_current();
    Failure failure = {.fault = fault};
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    if (worker)
    {
        (void)snprintf(failure.hint, sizeof failure.hint, "%s", hint ? hint : "");
        worker->failure = failure;
        worker_exit(worker, EXIT_FAILED);
    }
    host->fail(fault, failure.message, hint);
    abort();
}

void host_remark(Remark remark, const char *hint, const char *format, ...)
{
    char message[HOST_MESSAGE_BYTES];
    va_list arguments;

    if (worker_current())
        return;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    host->remark(remark, message, hint);
}

void host_tick(void)
{
    Interrupt interrupt = host->interrupt();

    if (interrupt == INTERRUPT_NONE)
        return;

    Worker *worker = worker_current();

    if (!worker)
        host->tick();
    else if (interrupt == INTERRUPT_CANCEL)
        worker_exit(worker, EXIT_CANCELLED);
}
