#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tic {

// Many short texts end to end, in under half the memory that as many strings take.
class NameList {
 public:
  void add(std::string_view name) {
    letters_ += name;
    ends_.push_back(letters_.size());
  }

  void shrink_to_fit() {
    letters_.shrink_to_fit();
    ends_.shrink_to_fit();
  }

  size_t size() const { return ends_.size(); }
  bool empty() const { return ends_.empty(); }

  std::string_view operator[](size_t i) const {
    const size_t start = i == 0 ? 0 : ends_[i - 1];
    return std::string_view(letters_).substr(start, ends_[i] - start);
  }

 private:
  std::string letters_;
  std::vector<size_t> ends_;
};

}  // namespace tic
