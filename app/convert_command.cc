#include "app/commands.h"
#include "base/error.h"

namespace tic {

void run_convert(const Arguments& /*arguments*/) { fail("convert is not built yet"); }

}  // namespace tic
