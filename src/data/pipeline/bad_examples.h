#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace tic {

// A bad example at a position of a stream.
struct ExampleError {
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
  // `action` is for the log: "replaced" or "left out".
  BadExamples(int64_t limit, std::string_view action, std::set<int64_t> reported = {})
      : limit_(limit), action_(action), reported_(std::move(reported)) {}

  // Warns of a new bad example, unless it was `reported` before. Fails if it exceeds the limit.
  void add(const ExampleError& error);

  bool contains(int64_t index) const { return indices_.contains(index); }
  int64_t count() const { return std::ssize(indices_); }
  const std::set<int64_t>& indices() const { return indices_; }

 private:
  int64_t limit_;
  std::string action_;
  std::set<int64_t> reported_;
  std::set<int64_t> indices_;
};

}  // namespace tic
