#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "data/datasets/open_dataset.h"
#include "data/image/augmenter.h"
#include "data/pipeline/example_order.h"
#include "models/zoo/catalogue.h"
#include "tests/data/image/pictures.h"
#include "tests/data/pipeline/fake_dataset.h"
#include "tests/support/property.h"
#include "tests/support/test_files.h"

namespace tic {
namespace {

using testing::Each;
using testing::ElementsAre;

Image flat(Size size, int channels, uint8_t level) {
  return {size, channels, std::vector<uint8_t>(size.area() * channels, level)};
}

TEST(AugmentedStream, DependsOnTheSeedAndThePositionAlone) {
  expect_property([] {
    FakeDataset dataset;
    const int channels = *rc::gen::element(1, 3);
    for (int i = 0; i < 5; ++i) {
      Image image = black_image(any_size(20), channels);
      Random random(i);
      for (uint8_t& level : image.levels) level = random.below(256);
      dataset.add(image);
      dataset.examples.back().targets = {label_target(i % 2)};
    }
    InputOptions options{
        .preprocessing = &all_preprocessings()[any_between(0, all_preprocessings().size() - 1)],
        .image_size = {any_between(1, 12), any_between(1, 12)},
        .batch_size = 4,
        .augmentation = {.min_crop_area =
                             *rc::gen::element<std::optional<double>>(0.5, std::nullopt),
                         .mirror = true,
                         .max_shift = static_cast<int>(any_between(0, 3)),
                         .random_interpolation = *rc::gen::arbitrary<bool>(),
                         .chroma_jitter = *rc::gen::arbitrary<bool>(),
                         .auto_augment =
                             *rc::gen::element<std::string>("rand", "timm_rand", "trivial"),
                         .rand_augment_deviation = 10,
                         .random_erase_prob = 0.5,
                         .random_erase_fill = *rc::gen::element("mean", "noise")},
        .balanced_sampling = *rc::gen::arbitrary<bool>()};
    options.repetition = {.copies = static_cast<int>(any_between(1, 3)), .step_length = 4};
    const int64_t seed = any_between(0, 1000);
    std::vector<std::string> rows =
        take_rows(InputPipeline::for_training(dataset, options, seed, 0), 16);

    const int64_t first = any_between(0, 10);
    rows.erase(rows.begin(), rows.begin() + first);
    options.threads = 3;
    options.batch_size = static_cast<int>(any_between(1, 7));
    options.cache.budget = kMegabyte;
    RC_ASSERT(rows ==
              take_rows(InputPipeline::for_training(dataset, options, seed, first), rows.size()));
  });
}

std::vector<Framing> framings(const Augmentation& augmentation,
                              const Preprocessing& preprocessing) {
  const Augmenter augmenter(augmentation, preprocessing);
  Random random(0);
  std::vector<Framing> drawn(400);
  for (Framing& framing : drawn) framing = augmenter.frame({300, 400}, {32, 32}, random);
  return drawn;
}

int64_t count_mirrored(const std::vector<Framing>& drawn) {
  return std::ranges::count_if(drawn, [](const Framing& one) { return one.resampling.mirror; });
}

TEST(Mirror, IsThePreprocessingsUnlessItIsSet) {
  for (const Preprocessing& preprocessing : all_preprocessings()) {
    SCOPED_TRACE(preprocessing.name);
    const int64_t mirrored = count_mirrored(framings({.mirror = true}, preprocessing));
    EXPECT_NEAR(mirrored, 200, 50);
    EXPECT_EQ(count_mirrored(framings({.mirror = false}, preprocessing)), 0);
    const std::string_view name = preprocessing.name;
    const bool usually = name != "lenet" && name != "resize" && name != "ssd";
    EXPECT_EQ(count_mirrored(framings({}, preprocessing)), usually ? mirrored : 0);
  }
}

TEST(CropArea, FillsItsRangeWithEveryPreprocessing) {
  for (const Preprocessing& preprocessing : all_preprocessings()) {
    std::set<double> areas;
    for (const Framing& framing :
         framings({.min_crop_area = 0.02, .max_crop_area = 0.06}, preprocessing)) {
      areas.insert(framing.crop.size.area() / (300.0 * 400));
    }
    EXPECT_NEAR(*areas.begin(), 0.02, 0.002) << preprocessing.name;
    EXPECT_NEAR(*areas.rbegin(), 0.06, 0.002) << preprocessing.name;
  }
}

TEST(NoCrop, ShowsTheWholePictureToTrainAndToEvaluate) {
  for (const Preprocessing& named : all_preprocessings()) {
    const Preprocessing preprocessing = changed(named, {.crop = false});
    std::vector<Framing> all = framings({}, preprocessing);
    all.push_back(preprocessing.evaluation_framing({300, 400}, {32, 32}, named.crop_fraction));
    EXPECT_TRUE(std::ranges::all_of(all, [](const Framing& framing) {
      return framing.crop == whole({300, 400}) && framing.resampling.resized == Size{32, 32} &&
             framing.resampling.window == whole({32, 32});
    })) << named.name;
  }
}

TEST(Shift, ReachesEveryOffsetAndFillsInBlack) {
  const Augmenter augmenter({.max_shift = 2}, find_preprocessing("resize"));
  std::set<std::pair<int64_t, int64_t>> offsets;
  for (int key = 0; key < 300; ++key) {
    Image image = flat({7, 9}, 1, 100);
    image.row(3)[4] = 255;
    Random random(key);
    augmenter.retouch(canvas_of(image), random);
    const int64_t place = std::ranges::find(image.levels, 255) - image.levels.begin();
    const auto [down, right] = *offsets.emplace(place / 9 - 3, place % 9 - 4).first;
    ASSERT_LE(std::max(std::abs(down), std::abs(right)), 2);
    ASSERT_EQ(std::ranges::count(image.levels, 0),
              63 - (7 - std::abs(down)) * (9 - std::abs(right)));
  }
  EXPECT_EQ(offsets.size(), 25);
}

TEST(RandomErasing, PaintsTheMeanColourOnItsShareOfExamples) {
  const Augmenter augmenter({.random_erase_prob = 0.25}, find_preprocessing("vgg"));
  int erased = 0;
  std::set<std::vector<uint8_t>> colours;
  for (int key = 0; key < 1000; ++key) {
    Image image = flat({8, 8}, 3, 0);
    Random random(key);
    augmenter.retouch(canvas_of(image), random);
    erased += std::ranges::max(image.levels) > 0 ? 1 : 0;
    for (auto pixel = image.levels.begin(); pixel != image.levels.end(); pixel += 3) {
      colours.emplace(pixel, pixel + 3);
    }
  }
  EXPECT_NEAR(erased, 250, 60);
  EXPECT_THAT(colours, ElementsAre(ElementsAre(0, 0, 0), ElementsAre(124, 117, 104)));
}

TEST(BalancedOrder, DrawsClassesEquallyAndTheirExamplesInTurn) {
  // Class 1 has no examples.
  const std::vector<int32_t> labels = {0, 0, 3, 0, kUnknownLabel, 0, 2, 0, 3, 0};
  const BalancedOrder order(labels, /*seed=*/5);
  std::vector<int> times(labels.size());
  std::set<std::vector<int32_t>> rounds;
  for (int64_t round = 0; round < 60; ++round) {
    std::vector<int32_t> classes;
    for (int64_t k = 0; k < 3; ++k) {
      const int64_t index = order.index_at(3 * round + k);
      ++times[index];
      classes.push_back(labels[index]);
    }
    rounds.insert(classes);
  }
  EXPECT_THAT(times, ElementsAre(10, 10, 30, 10, 0, 10, 60, 10, 30, 10));
  EXPECT_THAT(rounds, Each(testing::UnorderedElementsAre(0, 2, 3)));
  EXPECT_EQ(rounds.size(), 6);
}

TEST(LabelsOf, AreThoseThatReadingGives) {
  const TempFolder folder;
  for (const char* file : {"photos/cat/1.png", "photos/dog/1.png", "photos/dog/2.png"}) {
    fs::create_directories((folder / file).parent_path());
    fs::copy_file(test_data("preprocessing/flat.png"), folder / file);
  }
  write_file(folder / "list.csv", "file,label\nphotos/dog/1.png,dog\nphotos/cat/1.png,cat\n");
  for (const DatasetOptions& options : std::vector<DatasetOptions>{
           {.directory = folder / "photos", .split = "train", .validation_fraction = 0},
           {.directory = folder / "list.csv", .split = "train", .validation_fraction = 0},
           {.directory = test_data("formats/flowers"), .split = "train"},
           {.directory = test_data("formats/imagenet"), .split = "train", .labels_offset = 1}}) {
    const std::unique_ptr<Dataset> dataset = open_dataset(options);
    std::vector<int32_t> expected(dataset->size());
    for (int64_t i = 0; i < dataset->size(); ++i) expected[i] = dataset->read(i).label();
    EXPECT_EQ(strata_of(*dataset), expected) << options.directory;
  }
}

TEST(RectangularInput, FitsEveryModel) {
  for (const Model& model : all_models()) {
    const int64_t side = model.min_image_size;
    for (const ImageSize size : {ImageSize(side, 2 * side + 300), ImageSize(side + 45, side + 8)}) {
      Graph graph;
      Network network{graph};
      const Value images = graph.input("images", floats(size.of_batch(2, 3)));
      for (const Value head : model.build(Scope(network), images, 5)) {
        EXPECT_THAT(head.shape(), ElementsAre(2, 1, 1, 5))
            << model.name << " at " << to_string(size);
      }
    }
  }
}

}  // namespace
}  // namespace tic
