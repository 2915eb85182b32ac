/*
 * Which vector instructions the kernels use. It is the baseline until instructions_cap is called.
 */
#ifndef GEOPROF_INSTRUCTIONS_H
#define GEOPROF_INSTRUCTIONS_H

#include <stdbool.h>

typedef enum
{
    INSTRUCTIONS_BASELINE, /* SSE2 or NEON */
    INSTRUCTIONS_AVX2,
    INSTRUCTIONS_AVX512
} Instructions;

extern Instructions instructions_in_use;

/* Uses the best set that this processor has, up to `most`. */
void instructions_cap(Instructions most);

#endif
