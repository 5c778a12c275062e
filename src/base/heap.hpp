#pragma once

namespace rackcast {

// Touching fresh memory costs more than most of what is then done with it. This has malloc keep what is freed, and
// begin each thread's heap in huge pages. It changes the whole process, so it is for a program to call, first thing.
void tune_heap_of_process();

// For a new thread. It does nothing in a process that was not tuned.
void tune_heap_of_thread();

}  // namespace rackcast
