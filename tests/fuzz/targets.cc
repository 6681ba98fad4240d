#include "tests/fuzz/targets.h"

#include "base/error.h"
#include "base/random.h"

namespace tic::fuzz {
namespace {

// By its end, as readers put the file's name in front of what they catch. And by a hash, as
// libFuzzer learns any text that is compared, and would have a message quote it from the input.
bool is_internal(std::string_view message) {
  constexpr std::string_view kEnd = "Please report this, with your command line";
  return message.size() >= kEnd.size() &&
         stable_hash(message.substr(message.size() - kEnd.size())) == stable_hash(kEnd);
}

}  // namespace

std::span<const Target> all_targets() {
  static const Target targets[] = {kRecords,   kCheckpoints, kIdx,      kSafetensors,
                                   kFlagFiles, kLabelFiles,  kPictures, kModelFiles,
                                   kFileLists, kTarShards,   kBoxFiles};
  return targets;
}

bool accepts(const Target& target, std::string_view input) {
  try {
    target.read(input);
    return true;
  } catch (const Error& error) {
    if (is_internal(error.what())) throw;
    return false;
  }
}

}  // namespace tic::fuzz
