// MNIST's idx files, plain and gzipped.

#include "io/archives/idx.h"

#include "base/error.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"
#include "tests/io/made_files.h"

namespace tic::fuzz {
namespace {

enum class Kind { kAsItIs, kToBeGzipped, kCount };

void read(std::string_view input) {
  const auto kind = take_kind<Kind>(input);
  const IdxArray array =
      read_idx(scratch().write("idx", kind == Kind::kAsItIs ? std::string(input) : gzipped(input)));
  ensure(array.values.size() == element_count(array.shape), "the values fill the shape");
  if (input.starts_with("\x1f\x8b")) return;
  ensure(idx_bytes({array.shape.begin(), array.shape.end()}, array.values) == input,
         "the array is all that the file holds");
}

Inputs seeds() {
  const std::string pictures = idx_bytes({2, 3, 4}, "abcdefghijklmnopqrstuvwx");
  return {input_of(Kind::kAsItIs, {idx_bytes({5}, "\1\2\3\4\5")}),
          input_of(Kind::kAsItIs, {pictures}), input_of(Kind::kAsItIs, {gzipped(pictures)}),
          input_of(Kind::kToBeGzipped, {pictures})};
}

}  // namespace

const Target kIdx{"idx", read, seeds};

}  // namespace tic::fuzz
