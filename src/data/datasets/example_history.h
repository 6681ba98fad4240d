#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "data/datasets/fingerprints.h"

namespace tic {

enum class Use : uint8_t { kNone, kHeldOut, kTrained };

// The examples that some weights were trained on, and those that were held out from them.
class ExampleHistory {
 public:
  // `file_name` is for the error if the bytes are not those of serialize().
  static ExampleHistory parse(std::string_view bytes, const std::string& file_name);
  static bool is_one(const InputFile& file);  // By its first bytes.
  std::string serialize() const;

  bool empty() const { return trained_.empty() && held_out_.empty(); }
  double fraction() const { return fraction_; }  // Of the latest hold-out.

  // For each example. A picture that was edited in place keeps its use, and identical ones share
  // it.
  std::vector<Use> uses_of(const Fingerprints& fingerprints) const;

  // An example that was once trained on stays marked as trained.
  void add(const Fingerprints& fingerprints, const Indices& trained, const Indices& held_out,
           double fraction);

 private:
  Use use_of(uint64_t hash) const;

  // The hashes of contents and of paths, sorted.
  std::vector<uint64_t> trained_;
  std::vector<uint64_t> held_out_;
  double fraction_ = 0;
};

}  // namespace tic
