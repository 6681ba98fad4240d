#pragma once

#include "base/error.h"

namespace tic {

// A device or a link has failed or stalled. What is in its memory is not to be trusted.
class DeviceFailure : public Error {
 public:
  using Error::Error;
};

}  // namespace tic
