// Lists of pictures in each syntax, with one head and with two. It reads no picture that a list
// names.

#include "base/error.h"
#include "data/datasets/open_dataset.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"
#include "tests/support/saved_text.h"

namespace tic::fuzz {
namespace {

enum class Kind { kOneHead, kTwoHeads, kTags, kSpaced, kJsonLines, kCount };

void read(std::string_view input) {
  static const fs::path picture = scratch().write("list/photos/a.jpg", "");
  DatasetOptions options{.split = "train"};
  const Kind kind = take_kind<Kind>(input);
  if (kind == Kind::kTwoHeads) options.head_labels = {"", "kind"};
  if (kind == Kind::kTags) options.multi_label = true;
  const char* name = kind == Kind::kSpaced      ? "list/train.txt"
                     : kind == Kind::kJsonLines ? "list/train.jsonl"
                                                : "list/train.csv";
  options.directory = scratch().write(name, input);
  const std::unique_ptr<Dataset> dataset = open_dataset(options);
  ensure(dataset->size() > 0 && dataset->size() < std::ssize(input), "an example takes a row");
  ensure(dataset->info().targets.size() == label_keys(options).size(), "each head has its classes");
  ensure(dataset->location(dataset->size() - 1).starts_with(options.directory),
         "an example has a line");
  for (const int32_t id : dataset->tags(0)) {
    ensure(id >= 0 && id < dataset->info().num_classes(), "a tag is a class");
  }
}

Inputs seeds() {
  return {
      input_of(Kind::kOneHead,
               {"file,label\nphotos/a.jpg,cat\n\"photos/b, c.jpg\",\"a \"\"dog\"\"\"\n"}),
      input_of(Kind::kOneHead, {"id,ClassId,width\na,3,640\n"}),
      input_of(Kind::kOneHead,
               {"file,x,y,z\n/home/me/photos/A.jpg,1,0,1\nC:/photos/a.jpg,0,1,0\n"}),
      input_of(Kind::kTags, {"file,tags\nphotos/a.jpg,x y\nb.jpg,y z x\nc.jpg,\n"}),
      input_of(Kind::kTags, {"file;tags\nphotos/a.jpg;['x', 'y\\'s']\nb.jpg;[]\n"}),
      input_of(Kind::kSpaced, {"photos/a.jpg 2\n\"photos/b c.jpg\" 0 1\n"}),
      input_of(Kind::kJsonLines, {R"({"file_name": "a.jpg", "label": ["x", 2], "o": {"p": 1}})"}),
      input_of(Kind::kOneHead, {"a.jpg\t2\r\na.jpg\t1\r\nb.png\t0.0\r\n"}),
      input_of(Kind::kTwoHeads, {"sep=;\nTitle;;;\n\nfile;label;kind;split\nC:\\x\\photos\\a."
                                 "jpg;Käse;1;train\n;;;\nb.jpg;Käse;0;val\nTotal;2;;\n"}),
      input_of(Kind::kTwoHeads, {saved_as("kind|path|class\nx|photos\\a.jpg|y\n",
                                          {.encoding = "UTF-16LE", .has_mark = true})})};
}

}  // namespace

const Target kFileLists{"file_lists", read, seeds};

}  // namespace tic::fuzz
