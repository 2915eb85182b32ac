/*
 * What the core asks of the program around it: memory, a way to fail, messages and leave to go on.
 * The host owns all memory, so a failure or a cancel leaks nothing, and the core needs no clean-up
 * paths. Everything here may also be called inside a parallel task.
 */
#ifndef GEOPROF_HOST_H
#define GEOPROF_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum
{
    FAULT_ARGUMENT, /* SQLSTATE 22023 */
    FAULT_DATA,     /* 22000 */
    FAULT_RANGE,    /* 22003 */
    FAULT_LIMIT     /* 54000 */
} Fault;

typedef enum
{
    REMARK_NOTICE,
    REMARK_WARNING
} Remark;

typedef enum
{
    INTERRUPT_NONE,
    INTERRUPT_PAUSE, /* the host wants a tick, and will probably let the work go on */
    INTERRUPT_CANCEL /* the next tick will not return */
} Interrupt;

typedef struct
{
    void *(*allocate)(size_t bytes); /* fails rather than return NULL */
    void (*release)(void *block);
    void (*fail)(Fault fault, const char *message, const char *hint); /* never returns */
    void (*remark)(Remark remark, const char *message, const char *hint);
    void (*tick)(void);           /* does not return after a cancel */
    Interrupt (*interrupt)(void); /* the one member that other threads call */
    int (*threads)(void);         /* how many threads a call may use now */
} Host;

enum
{
    HOST_MESSAGE_BYTES = 512
};

typedef struct
{
    Fault fault;
    char message[HOST_MESSAGE_BYTES];
    char hint[HOST_MESSAGE_BYTES];
} Failure;

void host_install(const Host *installed);

void *host_allocate(size_t count, size_t size);
void *host_allocate_zeroed(size_t count, size_t size);
void host_free(void *block);

/* memcpy that answers a cancel. */
void host_copy(void *to, const void *from, size_t bytes);

#define NEW(type, count) ((type *)host_allocate((size_t)(count), sizeof(type)))
#define NEW_ZEROED(type, count) ((type *)host_allocate_zeroed((size_t)(count), sizeof(type)))

/* Returns an array that starts as `items` did and has room for `needed` items. */
void *host_grow(void *items, size_t *capacity, size_t needed, size_t size);

#define GROW(items, capacity, needed)                                                              \
    ((items) = host_grow((items), &(capacity), (size_t)(needed), sizeof(*(items))))

/* `hint` may be NULL. Messages follow PostgreSQL's style: lower case, no full stop. */
_Noreturn void host_fail(Fault fault, const char *hint, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Dropped inside a parallel task. */
void host_remark(Remark remark, const char *hint, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Call at least every few milliseconds. It does not return if the call was cancelled. */
void host_tick(void);

/* For loops whose steps take nanoseconds. */
static inline void host_tick_at(size_t step)
{
    if ((step & 0x3FFF) == 0x3FFF)
        host_tick();
}

#endif
