#pragma once

#include <exception>
#include <new>

#include "base/error.h"

namespace tic {

// The message and the exit status with which any exception ends the program.
inline Error as_error(const std::exception& exception) {
  if (const auto* error = dynamic_cast<const Error*>(&exception)) return *error;
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {ExitStatus::kFailed, "out of memory. Lower --batch_size or the image size"};
  }
  return {ExitStatus::kFailed, exception.what()};
}

}  // namespace tic
