/*
 * Loads the library: its settings, and PostgreSQL as the core's host.
 */
#include "pg/common/function.h"

#include <sched.h>

#include "access/xact.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/guc.h"

#include "core/engine/instructions.h"
#include "core/host/parallel.h"
#include "pg/common/memory.h"

#pragma GCC visibility push(default)
PG_MODULE_MAGIC;
void _PG_init(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#pragma GCC visibility pop

enum
{
    DEFAULT_MAX_THREADS = 8
};

static int max_threads = DEFAULT_MAX_THREADS;
static int max_instructions = INSTRUCTIONS_AVX512;

static void fail(Fault fault, const char *message, const char *hint)
{
    static const int codes[] = {[FAULT_ARGUMENT] = ERRCODE_INVALID_PARAMETER_VALUE,
                                [FAULT_DATA] = ERRCODE_DATA_EXCEPTION,
                                [FAULT_RANGE] = ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE,
                                [FAULT_LIMIT] = ERRCODE_PROGRAM_LIMIT_EXCEEDED};
    /* A long message may have been cut inside a character. */
    int length = (int)strlen(message);

    ereport(ERROR, errcode(codes[fault]),
            errmsg("%.*s", pg_mbcliplen(message, length, length), message),
            hint ? errhint("%s", hint) : 0);
}

static void remark(Remark kind, const char *message, const char *hint)
{
    ereport(kind == REMARK_WARNING ? WARNING : NOTICE, errmsg("%s", message),
            hint ? errhint("%s", hint) : 0);
}

static void tick(void)
{
    CHECK_FOR_INTERRUPTS();
}

static Interrupt interrupt(void)
{
    if (!InterruptPending || !INTERRUPTS_CAN_BE_PROCESSED())
        return INTERRUPT_NONE;
    return QueryCancelPending || ProcDiePending ? INTERRUPT_CANCEL : INTERRUPT_PAUSE;
}

static int threads(void)
{
    cpu_set_t cores;

    /* A parallel plan already has a process on each core that it may use. */
    if (IsInParallelMode() || sched_getaffinity(0, sizeof cores, &cores) != 0)
        return 1;
    return Min(max_threads, CPU_COUNT(&cores));
}

static void assign_instructions(int value, void *extra)
{
    (void)extra;
    instructions_cap((Instructions)value);
}

void _PG_init(void)
{
    static const Host host = {memory_allocate, pfree, fail, remark, tick, interrupt, threads};
    static const struct config_enum_entry instruction_sets[] = {
        {"baseline", INSTRUCTIONS_BASELINE, false},
        {"avx2", INSTRUCTIONS_AVX2, false},
        {"avx512", INSTRUCTIONS_AVX512, false},
        {NULL, 0, false}};

    host_install(&host);
    DefineCustomIntVariable("geoprof.max_threads", "The most threads that one large call may use.",
                            "A call never uses more threads than there are cores.", &max_threads,
                            DEFAULT_MAX_THREADS, 1, MAX_THREADS, PGC_USERSET, 0, NULL, NULL, NULL);
    DefineCustomEnumVariable("geoprof.max_instructions",
                             "The widest vector instructions to use, if the processor has them.",
                             NULL, &max_instructions, INSTRUCTIONS_AVX512, instruction_sets,
                             PGC_SUSET, 0, NULL, assign_instructions, NULL);
    MarkGUCPrefixReserved("geoprof");
}
