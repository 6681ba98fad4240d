#include "io/checkpoints/safetensors_writer.h"

#include <utility>

#include "base/error.h"
#include "base/version.h"
#include "io/bytes.h"
#include "io/text/json.h"

namespace tic {
namespace {

ReportJson header_with_no_tensors() {
  return {{"__metadata__", {{"format", "pt"}, {"producer", kProgramName}}}};
}

}  // namespace

std::string to_safetensors(const NamedTensors& tensors) {
  ReportJson entries = header_with_no_tensors();
  size_t end = 0;
  for (const auto& [name, tensor] : tensors) {
    ensure(tensor.type().dtype == DType::kFloat32, "exported weights are floats");
    const size_t begin = std::exchange(end, end + tensor.type().bytes());
    entries[name] = {{"dtype", "F32"}, {"shape", tensor.shape()}, {"data_offsets", {begin, end}}};
  }
  std::string header = json_text(entries);
  header.append(-header.size() % sizeof(uint64_t), ' ');  // Readers map the values in place.

  std::string bytes;
  bytes.reserve(sizeof(uint64_t) + header.size() + end);
  bytes.append(to_bytes<uint64_t>(header.size())).append(header);
  for (const auto& [name, tensor] : tensors) {
    bytes.append(reinterpret_cast<const char*>(tensor.data()), tensor.type().bytes());
  }
  return bytes;
}

bool is_our_safetensors(std::string_view start) {
  std::string opening = json_text(header_with_no_tensors());
  opening.pop_back();
  return start.size() > sizeof(uint64_t) && start.substr(sizeof(uint64_t)).starts_with(opening);
}

}  // namespace tic
