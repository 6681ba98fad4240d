#pragma once

#include <gmock/gmock.h>

#include <string>
#include <string_view>
#include <vector>

#include "base/tensor.h"
#include "tests/support/test_files.h"

namespace tic {

using Words = std::vector<std::string>;

Words operator+(Words first, const Words& second);

// Functions, so that only one file's object depends on where the build and the sources are.
std::string program_path();
fs::path source_file(std::string_view relative_path);

struct Outcome {
  int status = 0;  // 128 + n after signal n.
  std::string output;
  std::string log;
};

// A test that runs the real program, as a user would, in a folder of its own.
class ProgramTest : public testing::Test {
 protected:
  Outcome run(const Words& words, const fs::path& program = program_path()) const;
  Outcome succeed(const Words& words) const;  // The test fails unless the status is 0.

  // Short runs on Slim's recorded records, in the train_dir "run".
  static Words lenet(int steps);
  static Words mobilenet(int steps);

  // The latest checkpoint in a folder under this test's.
  NamedTensors checkpoint(const std::string& train_dir = "run") const;
  std::string checkpoint_bytes(const std::string& train_dir = "run") const;

  // Class folders of nearly flat gray pictures: `count` dark ones and as many light ones.
  void write_photos(const std::string& name, int count) const;

  TempFolder folder;
};

template <typename... Parts>
auto has_all(const Parts&... parts) {
  return testing::AllOf(testing::HasSubstr(parts)...);
}

}  // namespace tic
