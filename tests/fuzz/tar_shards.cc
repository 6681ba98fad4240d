// WebDataset shards: tar headers, and the label files in them.

#include "base/error.h"
#include "data/datasets/tar_samples.h"
#include "tests/fuzz/inputs.h"
#include "tests/fuzz/targets.h"
#include "tests/io/downloads/made_archives.h"

namespace tic::fuzz {
namespace {

enum class Kind { kAsItIs, kMembers, kCount };

// The parts are a member's type and name, then its contents, and so on.
std::string archive_of(const Parts& parts) {
  constexpr size_t kLongestName = 100;
  std::vector<Member> members;
  for (size_t k = 0; k + 1 < parts.size(); k += 2) {
    if (parts[k].empty()) continue;
    members.push_back({parts[k].substr(1, kLongestName), parts[k + 1], parts[k].front()});
  }
  return tar(members);
}

void read(std::string_view input) {
  const auto kind = take_kind<Kind>(input);
  const InputFile file(scratch().write(
      "shard.tar", kind == Kind::kAsItIs ? std::string(input) : archive_of(split_parts(input))));
  LabelIndex index;
  LabelIndexBuilder builder(index);
  for (const TarSample& sample : read_tar_samples(file)) {
    const TarEntry& picture = picture_of_sample(sample, "");
    const std::optional<TarEntry> again = next_tar_entry(file, picture.start);
    ensure(again && again->path == picture.path && again->offset == picture.offset,
           "a picture is found again from its start");
    ensure(picture.offset + picture.size <= file.size(), "a picture lies within its shard");
    const StoredLabel label = label_of_sample(file, sample, "");
    ensure(label.numbers.empty() || label.names.empty(), "a label is numbers or names");
    builder.add(label);
  }
}

Inputs seeds() {
  const Parts numbers = {"0a.jpg", "picture", "0a.cls", "3", "0b.png", "other", "0b.txt", "0 1 0"};
  const Parts names = {
      "xpax",  "18 path=far/a.jpg\n", "0cut", "picture",
      "Llong", "far/a.json",          "0cut", R"({"width": NaN, "tags": ["sea", "a \"b\""]})"};
  return {input_of(Kind::kAsItIs, {archive_of(numbers)}), input_of(Kind::kMembers, numbers),
          input_of(Kind::kMembers, names)};
}

}  // namespace

const Target kTarShards{"tar_shards", read, seeds};

}  // namespace tic::fuzz
