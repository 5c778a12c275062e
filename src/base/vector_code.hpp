#pragma once

#include <version>  // For __GLIBC__.

// Compiles a function a second time for AVX2; the loader chooses. Both give the same bits, since the compiler neither
// reorders nor fuses arithmetic. The sanitizers cannot run so early, and so they test the plain one.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(RACKCAST_SANITIZED)
#define RACKCAST_ALSO_FOR_AVX2 [[gnu::target_clones("avx2", "default")]]
#else
#define RACKCAST_ALSO_FOR_AVX2
#endif
