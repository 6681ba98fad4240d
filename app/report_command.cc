#include "app/commands.h"
#include "base/error.h"

namespace tic {

void run_report(const Arguments& /*arguments*/) { fail("report is not built yet"); }

}  // namespace tic
