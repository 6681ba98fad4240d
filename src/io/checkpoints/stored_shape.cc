#include "io/checkpoints/stored_shape.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "io/text/quoting.h"

namespace tic {

void check_stored_name(std::string_view name, const fs::path& file) {
  if (name.find('\0') == std::string_view::npos) return;
  fail("{} is damaged: the tensor name {} holds a zero byte. Save or copy it again", file.string(),
       quote(name));
}

void check_stored_shape(const Shape& shape, const fs::path& file, std::string_view name) {
  constexpr size_t kMaxRank = 254;  // TensorFlow's own limit.
  if (shape.size() > kMaxRank ||
      std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    fail("{} is damaged: {} has an impossible shape. Save or copy it again", file.string(), name);
  }
  int64_t room = kMaxTensorValues;
  for (const int64_t size : shape) {
    if (size > room) {
      fail(
          "{}: {} has the shape {}, but a tensor may have at most {} values. If that is not its "
          "real shape, the file is damaged. Otherwise save it again without that tensor",
          file.string(), name, to_string(shape), with_commas(kMaxTensorValues));
    }
    room /= std::max<int64_t>(size, 1);
  }
}

}  // namespace tic
