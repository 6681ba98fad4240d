#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Each of our readers, fed with any bytes. The fuzzer and the ordinary tests share these.
namespace tic::fuzz {

using Inputs = std::vector<std::string>;

struct Target {
  std::string_view name;
  // Makes files of the input and reads them. It checks the reader's promises with `ensure`.
  void (*read)(std::string_view input);
  Inputs (*seeds)();  // Each is accepted.
};

extern const Target kBoxFiles;
extern const Target kCheckpoints;
extern const Target kFileLists;
extern const Target kFlagFiles;
extern const Target kIdx;
extern const Target kLabelFiles;
extern const Target kModelFiles;
extern const Target kPictures;
extern const Target kRecords;
extern const Target kSafetensors;
extern const Target kTarShards;

std::span<const Target> all_targets();

// False if the reader refuses the input with a message for the user. Anything else that it throws,
// an internal error too, is a fault and passes through.
bool accepts(const Target& target, std::string_view input);

}  // namespace tic::fuzz
