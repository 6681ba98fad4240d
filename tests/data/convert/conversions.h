#pragma once

#include <map>
#include <string>
#include <vector>

#include "data/image/image.h"
#include "io/records/example.h"
#include "tests/support/mishaps.h"

namespace tic {

std::string flat_jpeg(int level, Size size = {8, 8});

std::string text_of(const Example& example, std::string_view key);
int64_t number_of(const Example& example, std::string_view key);
Image pixels_of(const Example& example, int channels = 3);

// A test of `convert`, whose shards go into "out" unless its flags say otherwise.
class ConversionTest : public MishapTest {
 protected:
  static Words convert(const Words& flags) { return Words{"convert", "--dataset_dir=out"} + flags; }

  // The log of a conversion that must fail with this status.
  std::string refusal(const Words& flags, int status = 1) const;

  Words files(const std::string& name = "out") const;
  std::map<std::string, std::string> contents(const std::string& name = "out") const;

  // The records of the files in "out" whose names start so, in order.
  std::vector<Example> records(std::string_view prefix) const;
  std::map<std::string, Example> records_by_name(std::string_view prefix) const;
};

}  // namespace tic
