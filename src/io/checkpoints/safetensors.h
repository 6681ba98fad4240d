#pragma once

#include "base/files.h"
#include "io/checkpoints/stored_tensors.h"

// Hugging Face's safetensors: the length of a JSON header, that header, and bare values.
namespace tic {

// Names and layouts are the file's own. 16-bit floats are widened to float32.
StoredTensors open_safetensors(const fs::path& path);

}  // namespace tic
