#pragma once

// Time spent on a core, which waiting does not add to.
namespace tic {

double processor_seconds_of_this_thread();
double processor_seconds_of_all_threads();

}  // namespace tic
