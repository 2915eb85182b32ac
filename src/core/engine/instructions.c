#include "core/engine/instructions.h"

Instructions instructions_in_use = INSTRUCTIONS_BASELINE;

static Instructions best_available(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return INSTRUCTIONS_BASELINE;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return INSTRUCTIONS_AVX512;
    return INSTRUCTIONS_AVX2;
#else
    return INSTRUCTIONS_BASELINE;
#endif
}

void instructions_cap(Instructions most)
{
    Instructions best = best_available();

    instructions_in_use = most < best ? most : best;
}
