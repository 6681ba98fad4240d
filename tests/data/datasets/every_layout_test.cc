// One random dataset, written in every layout, reads as the same examples. A new layout needs a
// function that writes it, and a row in kLayoutWriters.

#include <functional>
#include <map>
#include <set>

#include "base/random.h"
#include "base/text.h"
#include "tests/data/datasets/dataset_test.h"
#include "tests/data/datasets/made_records.h"
#include "tests/data/datasets/made_tar_shards.h"

namespace tic {
namespace {

struct DrawnExample {
  std::string stem;  // Unique in the dataset.
  std::string bytes;
  Integers ids;  // Rising.
};

struct DrawnDataset {
  bool has_tags = false;
  Strings classes;
  std::map<std::string, std::vector<DrawnExample>> splits;

  Strings names_of(const DrawnExample& example) const {
    Strings names;
    for (const int64_t id : example.ids) names.push_back(classes[id]);
    return names;
  }
};

// Each class has a training example.
DrawnDataset any_dataset(int seed) {
  Random random(derive_key(seed, "layouts"));
  const auto any_between = [&](int64_t low, int64_t high) -> int64_t {
    return low + random.below(high - low + 1);
  };
  const bool has_tags = seed % 2 == 1;
  const Strings prefixes = {"", "a b ", "\u00E9"};
  Strings pool = {"daisy", "Rose", "sea holly", "l\u00F6wenzahn", "\u685C", "train", "n0144"};
  DrawnDataset drawn{has_tags};
  for (int64_t count = any_between(2, 6); count > 0; --count) {
    const auto name = pool.begin() + any_between(0, std::ssize(pool) - 1);
    drawn.classes.push_back(*name);
    pool.erase(name);
  }
  const int64_t classes = std::ssize(drawn.classes);
  for (int number = 100; const std::string split : {"train", "validation", "test"}) {
    const int64_t surely = split == "train" ? classes : 0;
    for (int64_t k = 0, count = surely + any_between(1, 5); k < count; ++k, ++number) {
      std::set<int64_t> ids = {k < surely ? k : any_between(0, classes - 1)};
      if (has_tags && k == 0) ids.insert({0, 1});
      if (has_tags && k > 0) ids.insert(any_between(0, classes - 1));
      if (has_tags && k > surely && any_between(0, 3) == 0) ids.clear();
      drawn.splits[split].push_back({fmt::format("{}{}", prefixes[random.below(3)], number),
                                     fmt::format("picture {}", number),
                                     {ids.begin(), ids.end()}});
    }
  }
  return drawn;
}

void write_class_names(const DrawnDataset& drawn, const TempFolder& folder) {
  folder.write("labels.txt", join(drawn.classes, "\n"));
}

void write_class_folders(const DrawnDataset& drawn, const TempFolder& folder,
                         std::string_view pattern) {
  for (const auto& [split, examples] : drawn.splits) {
    for (const DrawnExample& example : examples) {
      folder.write(
          fmt::format(fmt::runtime(pattern), split, drawn.names_of(example)[0], example.stem),
          example.bytes);
    }
  }
}

// Both paths are patterns, of the split and then the stem.
void write_lists(const DrawnDataset& drawn, const TempFolder& folder, std::string_view list,
                 std::string_view picture, const std::string& header,
                 const std::function<std::string(const DrawnExample&)>& row_of) {
  for (const auto& [split, examples] : drawn.splits) {
    std::string text = header;
    for (const DrawnExample& example : examples) {
      folder.write(fmt::format(fmt::runtime(picture), split, example.stem), example.bytes);
      text += row_of(example) + "\n";
    }
    folder.write(fmt::format(fmt::runtime(list), split), text);
  }
}

// A lone name, or a list as Python or JSON writes it.
std::string quoted_label(const DrawnDataset& drawn, const DrawnExample& example, char quote) {
  Strings items = drawn.names_of(example);
  for (std::string& item : items) item = fmt::format("{0}{1}{0}", quote, item);
  return drawn.has_tags ? "[" + join(items, ", ") + "]" : items[0];
}

void write_csv_of_foreign_paths(const DrawnDataset& drawn, const TempFolder& folder) {
  write_lists(drawn, folder, "{}.csv", "images/{1}.jpg", "path,label\n", [&](const auto& example) {
    return fmt::format(
        "/Users/me/images/{}.jpg,\"{}\"", example.stem,
        drawn.has_tags ? quoted_label(drawn, example, '\'') : drawn.names_of(example)[0]);
  });
}

void write_csv_of_ids(const DrawnDataset& drawn, const TempFolder& folder) {
  write_class_names(drawn, folder);
  write_lists(
      drawn, folder, "{}.csv", "{}_images/{}.png", "id,Width,ClassId\n",
      [](const auto& example) { return fmt::format("{},64,{}", example.stem, example.ids[0]); });
}

void write_spaced_lists(const DrawnDataset& drawn, const TempFolder& folder) {
  write_class_names(drawn, folder);
  write_lists(drawn, folder, "{}.txt", "images/{1}.jpg", "", [](const auto& example) {
    return fmt::format("images/{}.jpg {}", example.stem, example.ids[0]);
  });
}

void write_class_columns(const DrawnDataset& drawn, const TempFolder& folder) {
  const std::string header = "filename, " + join(drawn.classes, ", ") + "\n";
  write_lists(drawn, folder, "{}/_classes.csv", "{}/{}.jpg", header, [&](const auto& example) {
    std::string row = example.stem + ".jpg";
    for (int64_t id = 0; id < std::ssize(drawn.classes); ++id) {
      row += fmt::format(", {}", std::ranges::count(example.ids, id));
    }
    return row;
  });
}

void write_json_lines(const DrawnDataset& drawn, const TempFolder& folder) {
  write_lists(drawn, folder, "{}/metadata.jsonl", "{}/{}.jpg", "", [&](const auto& example) {
    return fmt::format(R"({{"file_name": "{}.jpg", "label": {}}})", example.stem,
                       quoted_label(drawn, example, '"'));
  });
}

void write_tfrecords(const DrawnDataset& drawn, const TempFolder& folder) {
  write_class_names(drawn, folder);
  for (const auto& [split, examples] : drawn.splits) {
    std::string records;
    for (const DrawnExample& example : examples) {
      records += record_of(
          {{"image/encoded", Strings{example.bytes}}, {"image/class/label", example.ids}});
    }
    folder.write(split + ".tfrecord", records);
  }
}

void write_webdataset(const DrawnDataset& drawn, const TempFolder& folder) {
  for (const auto& [split, examples] : drawn.splits) {
    std::vector<SampleFiles> samples;
    samples.reserve(examples.size());
    for (const DrawnExample& example : examples) {
      samples.push_back(
          {{"jpg", example.bytes},
           {"json", fmt::format(R"({{"label": {}}})", quoted_label(drawn, example, '"'))}});
    }
    write_tar_shards(folder, split, samples, /*per_shard=*/3);
  }
}

struct LayoutWriter {
  std::string_view name;
  bool takes_tags;
  void (*write)(const DrawnDataset& drawn, const TempFolder& folder);
};

constexpr LayoutWriter kLayoutWriters[] = {
    {"class folders", false,
     [](const DrawnDataset& drawn, const TempFolder& folder) {
       write_class_folders(drawn, folder, "{}/{}/{}.jpg");
     }},
    {"class folders from an archive", false,
     [](const DrawnDataset& drawn, const TempFolder& folder) {
       write_class_folders(drawn, folder, "seg_{0}/seg_{0}/{1}/images/{2}.jpg");
     }},
    {"CSV of another computer's paths", true, write_csv_of_foreign_paths},
    {"CSV of ids", false, write_csv_of_ids},
    {"lists with spaces", false, write_spaced_lists},
    {"a column for each class", true, write_class_columns},
    {"JSON lines", true, write_json_lines},
    {"TFRecords", true, write_tfrecords},
    {"WebDataset", true, write_webdataset},
};

// Each picture, with the names of its classes.
using NamedExamples = std::multimap<std::string, std::set<std::string>>;

NamedExamples named_examples_of(const Dataset& dataset) {
  NamedExamples examples;
  for (int64_t k = 0; k < dataset.size(); ++k) {
    const EncodedExample example = dataset.read(k);
    std::set<std::string> names;
    for (const int32_t id : class_ids_in(example.targets[0])) {
      names.insert(dataset.info().class_names()[id]);
    }
    examples.emplace(example.bytes, names);
  }
  return examples;
}

TEST(EveryLayout, GivesTheSameExamples) {
  for (int seed = 0; seed < 16; ++seed) {
    const DrawnDataset drawn = any_dataset(seed);
    for (const LayoutWriter& layout : kLayoutWriters) {
      if (drawn.has_tags && !layout.takes_tags) continue;
      SCOPED_TRACE(fmt::format("seed {}, {}", seed, layout.name));
      const TempFolder folder;
      layout.write(drawn, folder);
      for (const auto& [split, examples] : drawn.splits) {
        NamedExamples expected;
        for (const DrawnExample& example : examples) {
          const Strings names = drawn.names_of(example);
          expected.emplace(example.bytes, std::set(names.begin(), names.end()));
        }
        const auto dataset = open_dataset({.directory = folder.path(), .split = split});
        ASSERT_EQ(named_examples_of(*dataset), expected);
        ASSERT_EQ(dataset->info().num_classes(), std::ssize(drawn.classes));
        ASSERT_EQ(dataset->info().targets[0].is_multi_label, drawn.has_tags);
      }
    }
  }
}

}  // namespace
}  // namespace tic
