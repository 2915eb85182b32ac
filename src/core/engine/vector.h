/*
 * One source for every instruction set. A kernel is plain C whose loops the compiler vectorises;
 * VECTOR_FUNCTION compiles it once for each set and picks among them at run time.
 */
#ifndef GEOPROF_VECTOR_H
#define GEOPROF_VECTOR_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "core/engine/instructions.h"
#include "core/geometry/point.h"

/* For a kernel and all that it calls, so that they are compiled with the kernel's instructions. */
#define KERNEL static inline __attribute__((always_inline))

/* NOLINTBEGIN(bugprone-macro-parentheses): `parameters` and `arguments` bring their own */
#ifdef __x86_64__
#define VECTOR_FUNCTION(name, kernel, parameters, arguments)                                       \
    __attribute__((                                                                                \
        target("avx512f,avx512dq,avx512bw,avx512vl,fma"))) static void name##_avx512 parameters    \
    {                                                                                              \
        kernel arguments;                                                                          \
    }                                                                                              \
    __attribute__((target("avx2,fma"))) static void name##_avx2 parameters                         \
    {                                                                                              \
        kernel arguments;                                                                          \
    }                                                                                              \
    __attribute__((noinline)) static void name##_baseline parameters                               \
    {                                                                                              \
        kernel arguments;                                                                          \
    }                                                                                              \
    static void name parameters                                                                    \
    {                                                                                              \
        if (instructions_in_use == INSTRUCTIONS_AVX512)                                            \
            name##_avx512 arguments;                                                               \
        else if (instructions_in_use == INSTRUCTIONS_AVX2)                                         \
            name##_avx2 arguments;                                                                 \
        else                                                                                       \
            name##_baseline arguments;                                                             \
    }
#else
#define VECTOR_FUNCTION(name, kernel, parameters, arguments)                                       \
    static void name parameters                                                                    \
    {                                                                                              \
        kernel arguments;                                                                          \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

KERNEL uint64_t bits_of(double value)
{
    uint64_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    return bits;
}

KERNEL double from_bits(uint64_t bits)
{
    double value = 0;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* The natural logarithm of a positive, finite x: to 1e-9, or if `fine` to 1e-12. */
KERNEL double vector_log(double x, bool fine)
{
    const uint64_t root_half = 0x3FE6A09E667F3BCDU;
    uint64_t bits = bits_of(x) + (bits_of(1) - root_half);
    double exponent = from_bits(bits >> 52 | bits_of(0x1p52)) - (0x1p52 + 1023);
    double mantissa = from_bits((bits & 0xFFFFFFFFFFFFFU) + root_half);
    /* log m = 2 atanh s */
    double s = (mantissa - 1) / (mantissa + 1);
    double z = s * s;
    double tail = fine ? 2.0 / 9 + z * (2.0 / 11 + z * (2.0 / 13)) : 2.0 / 9;

    return exponent * M_LN2 + s * (2 + z * (2.0 / 3 + z * (2.0 / 5 + z * (2.0 / 7 + z * tail))));
}

/* exp(x) to 1e-8, for x up to 709. Below -707 it is 0. */
KERNEL double vector_exp(double x)
{
    double rounded = x * M_LOG2E + 0x1.8p52; /* its low bits are now the power of two */
    double r = x - (rounded - 0x1.8p52) * M_LN2;
    double r2 = r * r;
    double high = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
    double series = (1 + r) + r2 * ((1.0 / 2 + r * (1.0 / 6)) + r2 * high);

    return x > -707 ? from_bits(bits_of(series) + (bits_of(rounded) << 52)) : 0;
}

typedef union
{
    float value;
    uint32_t bits;
} FloatBits;

/* power * log2(x) for a positive, normal x, by a Chebyshev fit of log2(1 + t) / t. */
KERNEL float quick_log2(float x, float power)
{
    const uint32_t root_half = 0x3F3504F3U;
    FloatBits mantissa = {x};
    uint32_t whole = (mantissa.bits - root_half) & 0xFF800000U;

    mantissa.bits -= whole;

    float t = mantissa.value - 1;
    float t2 = t * t;
    float low = (1.44269496F - 0.721352759F * t) + t2 * (0.480924039F - 0.360241986F * t);
    float high = (0.287075611F - 0.248821806F * t) + t2 * (0.234209851F - 0.146203534F * t);

    return (float)(int32_t)whole * (power * 0x1p-23F) + (power * t) * (low + (t2 * t2) * high);
}

/* 2^x to 3e-7, for x within 100 of 0, by a Chebyshev fit of (2^r - 1) / r. */
KERNEL float quick_exp2(float x)
{
    FloatBits rounded = {x + 0x1.8p23F}; /* its low bits are now the power of two */
    float r = x - (rounded.value - 0x1.8p23F);
    float r2 = r * r;
    float high = (0.240223489F + 0.055503571F * r) + r2 * (0.00966637369F + 0.00133908674F * r);
    FloatBits result = {(1 + 0.693147188F * r) + r2 * high};

    result.bits += rounded.bits << 23;
    return result.value;
}

#endif
