#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/files.h"
#include "io/records/histogram.h"

namespace tic {

struct TaggedValue {
  std::string tag;
  std::variant<double, Histogram> value;  // A scalar is stored as a float.
};

// Writes TensorBoard's events.out.tfevents.<time>.<host>. Each event can be read at once.
class EventWriter {
 public:
  // Makes the folder and the file.
  explicit EventWriter(const fs::path& folder);

  // Tells TensorBoard to forget what the folder's earlier files say of this step and later ones.
  void start_session(int64_t step) const;

  void write(int64_t step, const std::vector<TaggedValue>& values) const;

 private:
  fs::path file_;
};

}  // namespace tic
