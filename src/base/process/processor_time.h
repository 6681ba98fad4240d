#pragma once

// CPU time, which excludes waiting.
namespace tic {

double processor_seconds_of_this_thread();
double processor_seconds_of_all_threads();

}  // namespace tic
