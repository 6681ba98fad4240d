// Label files, in every layout and encoding.

#include "base/error.h"
#include "io/text/labels.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"
#include "tests/support/saved_text.h"

namespace tic::fuzz {
namespace {

void read(std::string_view input) {
  constexpr size_t kQuickToWrite = 1000;  // One large id makes up to a million classes.
  // Beside a checkpoint, names may be any bytes, which a quoted name can spell.
  static const fs::path checkpoint = scratch().write("model.ckpt-0.index", "");
  const fs::path file = scratch().write("labels.txt", input);
  const std::vector<std::string> names = read_labels(file);
  ensure(!names.empty() && names.size() <= kMaxClasses, "the classes are within the limits");
  if (names.size() > kQuickToWrite) return;
  write_labels(file, names);
  ensure(read_labels(file) == names, "the names read back as they were written");
}

Inputs seeds() {
  return {read_file(test_data("formats/flowers/labels.txt")),
          "# Pets\ncat\n\n\"\\x41\\101\\n\"\n猫\n",
          "\xEF\xBB\xBF 1 dog\r\n0 cat\r\n",
          "0,cat\n1,dog\n2,\"a, b\"",
          "0.0;cat;;\n1.000e+00;dog;;\n",
          "3\tdog\r1\tcat",
          saved_as("0:cat\n1:dog\n", {.encoding = "UTF-16LE", .has_mark = true}),
          saved_as("cat\ndog\n", {.encoding = "UTF-16BE", .has_mark = true})};
}

}  // namespace

const Target kLabelFiles{"label_files", read, seeds};

}  // namespace tic::fuzz
