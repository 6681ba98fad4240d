// From a library's files and a picture to the network's input, against that library's own
// transform.

#include "backends/cpu/cpu_device.h"
#include "data/pipeline/pipeline.h"
#include "models/model_spec.h"
#include "models/pretrained/hub_config.h"
#include "runtime/program.h"
#include "tests/support/matchers.h"
#include "tests/support/recorded.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

class SinglePicture : public Dataset {
 public:
  explicit SinglePicture(const fs::path& file) : bytes_(read_file(file)) {}

  const DatasetInfo& info() const override { return info_; }
  int64_t size() const override { return 1; }
  EncodedExample read(int64_t /*index*/) const override { return {bytes_}; }
  std::string location(int64_t /*index*/) const override { return "the picture"; }

 private:
  DatasetInfo info_{.channels = 3};
  std::string bytes_;
};

PublishedInput input_described_by(const Json& files) {
  const TempFolder folder;
  const auto description = [&](std::string_view name) -> std::optional<fs::path> {
    if (!files.contains(name)) return std::nullopt;
    return folder.write(name, files.at(std::string(name)).dump());
  };
  return read_hub_config({.description = description}, "acme/net").input;
}

std::vector<float> network_input_for(const fs::path& picture, const Preprocessing& preprocessing,
                                     ImageSize size) {
  const ModelSpec spec{.preprocessing = &preprocessing,
                       .batch_size = 1,
                       .image_size = size,
                       .pixel_type = DType::kFloat32};
  Graph graph;
  graph.output("images", add_preprocessing(graph, spec));
  CpuDevice cpu(1);
  Program program(graph, cpu, {});

  const SinglePicture dataset(picture);
  InputPipeline input = InputPipeline::for_evaluation(dataset, {&preprocessing, size, 1});
  for (const auto& [name, tensor] : image_inputs(input.next().value())) program.feed(name, tensor);
  program.run();
  return floats_of(program.fetch("images"));
}

TEST(PublishedInput, GivesThePixelsOfTimmAndTransformers) {
  for (const Json& test : recorded("imports/transforms.json")) {
    SCOPED_TRACE(test["files"].dump() + test["picture"].dump());
    const auto [choices, mismatch] = input_described_by(test["files"]);
    EXPECT_EQ(mismatch, "");
    const ImageSize size(test["shape"][0], test["shape"][1]);
    ASSERT_EQ(choices.image_size, size);
    const std::vector<float> all = network_input_for(
        test_data("preprocessing") / test["picture"].get<std::string>(),
        changed(find_preprocessing(choices.preprocessing_name), choices.changes), size);
    std::vector<float> kept;
    for (size_t k = 0; k < all.size(); k += test["stride"].get<size_t>()) kept.push_back(all[k]);
    // One level is at least 0.004.
    expect_close(kept, test["values"].get<std::vector<float>>(), {.absolute = 1e-4});
  }
}

TEST(PublishedInput, MayBeInsideAWholeProcessorsFile) {
  const Json files = Json::parse(R"({"config.json": {"model_type": "resnet"},
      "processor_config.json": {"image_processor": {"size": 96, "crop_pct": 0.75}}})");
  const InputChoices choices = input_described_by(files).choices;
  EXPECT_EQ(choices.image_size, 96);
  EXPECT_EQ(choices.changes.crop_fraction, 0.75);
}

TEST(TimmsModelArguments, AreRefusedIfTheyMayChangeTheNetwork) {
  const auto reading = [](const std::string& arguments) {
    return [arguments] {
      input_described_by(
          {{"config.json",
            {{"architecture", "resnet18"}, {"model_args", Json::parse(arguments)}}}});
    };
  };
  reading(R"({"num_classes": 2, "in_chans": 3, "global_pool": "avg", "act_layer": "relu"})")();
  EXPECT_THAT(reading(R"({"act_layer": "silu"})"), fails_with("act_layer", "another network"));
  EXPECT_THAT(reading(R"({"output_stride": 16})"), fails_with("output_stride", "another network"));
  EXPECT_THAT(reading(R"({"aa_layer": "avg"})"), fails_with("aa_layer", "another network"));
}

}  // namespace
}  // namespace tic
