#pragma once

#include "run/options/options.h"

namespace tic {

// Lists and tests the devices and their links. It prints its report, then fails if that has
// problems.
void doctor(const DoctorOptions& options);

}  // namespace tic
