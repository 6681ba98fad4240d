#pragma once

#include "backends/selftest/case_list.h"

namespace tic {

// Each kind of SSD loss with its gradient, and miners that suppress few boxes and many.
void add_detection_losses(CaseList& cases);

}  // namespace tic
