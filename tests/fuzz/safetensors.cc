// Hugging Face's safetensors.

#include "base/error.h"
#include "io/checkpoints/checkpoint.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"
#include "tests/io/made_files.h"

namespace tic::fuzz {
namespace {

enum class Kind { kAsItIs, kHeaderAndValues, kCount };

std::string file_of(std::string_view input) {
  if (take_kind<Kind>(input) == Kind::kAsItIs) return std::string(input);
  const Parts parts = split_parts(input);
  return safetensors_bytes(parts.front(), parts.back());
}

void read(std::string_view input) {
  const std::string file = file_of(input);
  const CheckpointReader reader(scratch().write("model.safetensors", file));
  for (const auto& [name, type] : reader.types()) {
    ensure(type.elements() <= file.size(), "a tensor has no more values than its file has bytes");
    ensure(reader.read(name).type() == type, "a tensor has the type that is listed for it");
  }
}

Inputs seeds() {
  const std::string file = read_file(test_data("formats/types.safetensors"));
  const std::string rest = file.substr(sizeof(uint64_t));
  const auto header_bytes = from_bytes<uint64_t>(file);
  return {
      input_of(Kind::kAsItIs, {file}),
      input_of(Kind::kHeaderAndValues, {rest.substr(0, header_bytes), rest.substr(header_bytes)}),
      input_of(Kind::kHeaderAndValues,
               {R"({"w":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]}})", "abcdefghijkl"})};
}

}  // namespace

const Target kSafetensors{"safetensors", read, seeds};

}  // namespace tic::fuzz
