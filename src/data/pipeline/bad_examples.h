#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace tic {

// A bad example that a stream came to.
struct Fault {
  int64_t position = 0;
  int64_t index = 0;    // In the dataset.
  std::string message;  // Begins with the example's location.
};

constexpr int64_t kAnyNumberOfBadExamples = INT64_MAX;

// For training: one in a hundred, rounded up.
int64_t default_max_bad_examples(int64_t examples);

// The distinct bad examples of a run.
class BadExamples {
 public:
  // `fate` is for the log: "replaced" or "left out".
  BadExamples(int64_t limit, std::string_view fate, std::set<int64_t> named = {})
      : limit_(limit), fate_(fate), named_(std::move(named)) {}

  // Warns of one that is new, unless it was `named` before. Fails instead if it is one too many.
  void add(const Fault& fault);

  bool contains(int64_t index) const { return indices_.contains(index); }
  int64_t count() const { return std::ssize(indices_); }
  const std::set<int64_t>& indices() const { return indices_; }

 private:
  int64_t limit_;
  std::string fate_;
  std::set<int64_t> named_;
  std::set<int64_t> indices_;
};

}  // namespace tic
