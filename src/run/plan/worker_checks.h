#pragma once

#include <string>
#include <string_view>

#include "distributed/cluster.h"
#include "run/flags/flag.h"
#include "run/options/options.h"

// What all workers of a job do together before they begin.
namespace tic {

// By their present values. Paths, threads and memory may differ from machine to machine.
void check_same_flags(const Cluster& cluster, const Flags& flags);

// By their sizes, their classes, and the contents of a sample.
void check_same_dataset(const Cluster& cluster, const Dataset& dataset);

// with_choices_made, where workers on one machine share its cores.
CommonOptions with_workers_choices_made(const Cluster& cluster, const CommonOptions& options,
                                        std::string_view size_flag);

}  // namespace tic
