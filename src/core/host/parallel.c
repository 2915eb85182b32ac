#include "core/host/parallel.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>

#include "core/host/worker.h"

/* A thread starts in tens of microseconds, but on a busy server may wait a millisecond for a core.
 */
#define NANOSECONDS_A_THREAD 500e3
#define FIRST_SCRATCH_BYTES ((size_t)1 << 19)
#define STACK_BYTES ((size_t)1 << 20)

/*
 * Work goes in rounds, each ending with every thread joined, so that the main thread may allocate,
 * tick or fail with none running. A round hands out the tasks to redo, then those from `next` on.
 */
typedef struct
{
    Task task;
    void *context;
    int next, end;
    int redo[MAX_THREADS];
    int redo_count;
    atomic_int tickets;
    atomic_bool stop;
    const Failure *failure;
} Job;

typedef struct
{
    Job *job;
    Worker worker;
    int index; /* of its current task */
    pthread_t thread;
} Runner;

static void take_tasks(Runner *runner)
{
    Job *job = runner->job;

    while (!atomic_load(&job->stop))
    {
        int ticket = atomic_fetch_add(&job->tickets, 1);

        if (ticket - job->redo_count >= job->end - job->next)
            return;
        runner->index =
            ticket < job->redo_count ? job->redo[ticket] : job->next + ticket - job->redo_count;
        runner->worker.used = 0;
        runner->worker.last = NULL;
        job->task(job->context, runner->index);
        if (host_current()->interrupt() != INTERRUPT_NONE)
            atomic_store(&job->stop, true);
    }
}

static void *run(void *argument)
{
    Runner *runner = argument;

    worker_set_current(&runner->worker);
    if (setjmp(runner->worker.escape) == 0)
        take_tasks(runner);
    else
        atomic_store(&runner->job->stop, true);
    worker_set_current(NULL);
    return NULL;
}

/* Returns how many runners there now are, the main thread included. Fewer only cost time. */
static int start_threads(Runner *runners, int count)
{
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t before;
    int started = 1;

    if (count == 1 || pthread_attr_init(&attributes) != 0)
        return started;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (started < count &&
           pthread_create(&runners[started].thread, &attributes, run, &runners[started]) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

static void run_round(Job *job, Runner *runners, int count)
{
    atomic_store(&job->tickets, 0);
    atomic_store(&job->stop, false);
    for (int i = 0; i < count; i++)
        runners[i].worker.exit = EXIT_NONE;

    int started = start_threads(runners, count);

    run(&runners[0]);
    for (int i = 1; i < started; i++)
        pthread_join(runners[i].thread, NULL);
}

/* Works out what is left to do. A failure cuts the job short, but lower tasks still run. */
static void settle_round(Job *job, const Runner *runners, int count, Failure *failure)
{
    int taken = atomic_load(&job->tickets);
    int waiting[2 * MAX_THREADS];
    int waiting_count = 0;

    for (int i = taken; i < job->redo_count; i++)
        waiting[waiting_count++] = job->redo[i];
    if (taken > job->redo_count)
        job->next += taken - job->redo_count;
    for (const Runner *runner = runners; runner < runners + count; runner++)
    {
        if (runner->worker.exit == EXIT_FAILED && runner->index < job->end)
        {
            job->end = runner->index;
            *failure = runner->worker.failure;
            job->failure = failure;
        }
        else if (runner->worker.exit != EXIT_NONE)
            waiting[waiting_count++] = runner->index;
    }
    if (job->next > job->end)
        job->next = job->end;
    job->redo_count = 0;
    for (int i = 0; i < waiting_count; i++)
        if (waiting[i] < job->end)
            job->redo[job->redo_count++] = waiting[i];
}

static void provide_scratch(Runner *runners, int count)
{
    size_t size = runners[0].worker.size;
    size_t needed = FIRST_SCRATCH_BYTES;

    for (int i = 0; i < count; i++)
        if (runners[i].worker.needed > needed)
            needed = runners[i].worker.needed;
    if (needed <= size)
        return;
    size = needed + (size > 0 ? needed / 2 : 0);
    for (int i = 0; i < count; i++)
    {
        host_free(runners[i].worker.scratch);
        runners[i].worker.scratch = NEW(char, size);
        runners[i].worker.size = size;
    }
}

static int threads_for(int count, double nanoseconds)
{
    double worthwhile = nanoseconds / NANOSECONDS_A_THREAD;

    if (count < 2 || !(worthwhile >= 2))
        return 1;

    int threads = host_current()->threads();

    threads = threads < MAX_THREADS ? threads : MAX_THREADS;
    threads = threads < count ? threads : count;
    return threads < worthwhile ? threads : (int)worthwhile;
}

static void run_in_line(Worker *worker, int count, Task task, void *context)
{
    size_t used = worker->used;
    ScratchBlock *last = worker->last;

    for (int index = 0; index < count; index++)
    {
        task(context, index);
        worker->used = used;
        worker->last = last;
        host_tick();
    }
}

static bool run_job(int count, int threads, Task task, void *context, Failure *failure)
{
    Runner *runners = NEW_ZEROED(Runner, threads);
    Job job = {.task = task, .context = context, .end = count};

    for (int i = 0; i < threads; i++)
        runners[i].job = &job;
    while (job.next < job.end || job.redo_count > 0)
    {
        provide_scratch(runners, threads);
        run_round(&job, runners, threads);
        settle_round(&job, runners, threads, failure);
        host_tick();
    }
    for (int i = 0; i < threads; i++)
    {
        host_free(runners[i].worker.scratch);
        host_tick();
    }
    host_free(runners);
    return !job.failure;
}

void parallel_for(int count, double nanoseconds, Task task, void *context)
{
    Failure failure;

    if (worker_current())
        run_in_line(worker_current(), count, task, context);
    else if (!run_job(count, threads_for(count, nanoseconds), task, context, &failure))
        host_fail(failure.fault, failure.hint[0] ? failure.hint : NULL, "%s", failure.message);
}

bool task_succeeds(Task task, void *context, Failure *failure)
{
    return run_job(1, 1, task, context, failure);
}
