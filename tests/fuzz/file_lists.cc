// CSV lists of pictures, with one head and with two. It reads no picture that a list names.

#include "base/error.h"
#include "data/datasets/open_dataset.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"
#include "tests/support/saved_text.h"

namespace tic::fuzz {
namespace {

enum class Kind { kOneHead, kTwoHeads, kCount };

void read(std::string_view input) {
  static const fs::path picture = scratch().write("list/photos/a.jpg", "");
  DatasetOptions options{.split = "train"};
  if (take_kind<Kind>(input) == Kind::kTwoHeads) options.head_labels = {"", "kind"};
  options.directory = scratch().write("list/train.csv", input);
  const std::unique_ptr<Dataset> dataset = open_dataset(options);
  ensure(dataset->size() > 0 && dataset->size() < std::ssize(input), "an example takes a row");
  ensure(dataset->info().targets.size() == label_keys(options).size(), "each head has its classes");
  ensure(dataset->location(dataset->size() - 1).starts_with(options.directory),
         "an example has a line");
}

Inputs seeds() {
  return {input_of(Kind::kOneHead,
                   {"file,label\nphotos/a.jpg,cat\n\"photos/b, c.jpg\",\"a \"\"dog\"\"\"\n"}),
          input_of(Kind::kOneHead, {"a.jpg\t2\r\na.jpg\t1\r\nb.png\t0.0\r\n"}),
          input_of(Kind::kTwoHeads, {"sep=;\nTitle;;;\n\nfile;label;kind;split\nC:\\x\\photos\\a."
                                     "jpg;Käse;1;train\n;;;\nb.jpg;b;0;val\nTotal;2;;\n"}),
          input_of(Kind::kTwoHeads, {saved_as("kind|path|class\nx|photos\\a.jpg|y\n",
                                              {.encoding = "UTF-16LE", .has_mark = true})})};
}

}  // namespace

const Target kFileLists{"file_lists", read, seeds};

}  // namespace tic::fuzz
