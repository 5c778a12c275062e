#pragma once

#include <version>  // For __GLIBC__.

// Compiles a function a second time for AVX2, and the loader chooses the version that the processor can run. Both give
// the same bits, since the compiler neither reorders nor fuses arithmetic. A sanitizer is not yet set up when the
// loader chooses, so sanitized builds have only the plain version.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(RACKCAST_SANITIZED)
#define RACKCAST_ALSO_FOR_AVX2 [[gnu::target_clones("avx2", "default")]]
#else
#define RACKCAST_ALSO_FOR_AVX2
#endif
