#include "pg/common/memory.h"

#include <sys/mman.h>

#define HUGE_PAGE_BYTES ((size_t)1 << 21)
#define HUGE_BLOCK_BYTES ((size_t)1 << 27)

/*
 * PostGIS copies a raster twice, and glibc would hand all the blocks back to the kernel, whose
 * fresh pages then cost the next call more than its own work. glibc keeps up to twice the
 * largest block that it has seen freed (and never over 64 MB), so it is shown a larger one.
 */
void keep_memory_warm(size_t bytes)
{
    static size_t largest;

    if (bytes > largest)
    {
        void *volatile block = malloc(Min(3 * bytes, (size_t)31 << 20));

        free(block);
        largest = bytes;
    }
}

/*
 * A cancel must wait while the kernel unmaps the call's memory, some 70 ms a gigabyte in small
 * pages. Only the largest blocks ask for huge ones, which a virtual machine can be slow to supply.
 */
void *memory_allocate(size_t bytes)
{
    char *block = MemoryContextAllocHuge(CurrentMemoryContext, bytes);
    size_t lead = -(uintptr_t)block % HUGE_PAGE_BYTES;

    if (bytes >= HUGE_BLOCK_BYTES)
        (void)madvise(block + lead, TYPEALIGN_DOWN(HUGE_PAGE_BYTES, bytes - lead), MADV_HUGEPAGE);
    return block;
}
