#pragma once

#include "base/files.h"

namespace tic {

// Without dots, or the slash with which a shell's completion ends a folder. It reads no disk.
inline fs::path in_normal_form(const fs::path& path) {
  return (path / "").lexically_normal().parent_path();
}

}  // namespace tic
