#include "app/commands.h"
#include "base/error.h"

namespace tic {

void run_export(const Arguments& /*arguments*/) { fail("export is not built yet"); }

}  // namespace tic
