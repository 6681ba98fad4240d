#include "tasks/classification/evaluation_file.h"

#include <algorithm>
#include <iterator>
#include <string>
#include <string_view>
#include <tuple>

#include "data/datasets/dataset.h"
#include "data/image/antialiased_resize.h"
#include "data/image/decode.h"
#include "io/pictures/encode_picture.h"
#include "io/text/json.h"
#include "tasks/classification/confusion.h"

namespace tic {
namespace {

constexpr int64_t kMaxThumbnailSide = 192;
constexpr int kThumbnailQuality = 80;

// The page enlarges pictures up to this size, such as CIFAR's, which would show JPEG's blocks.
constexpr int64_t kMaxLosslessSide = 64;

std::string base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t first = 0; first < bytes.size(); first += 3) {
    const std::string_view group = bytes.substr(first, 3);
    uint32_t bits = 0;
    for (size_t k = 0; k < group.size(); ++k) {
      bits |= uint32_t{static_cast<uint8_t>(group[k])} << (16 - 8 * k);
    }
    for (size_t k = 0; k < 4; ++k) {
      text += k <= group.size() ? kDigits[(bits >> (18 - 6 * k)) & 63] : '=';
    }
  }
  return text;
}

int64_t longest_side(const Image& image) { return std::max(image.size.height, image.size.width); }

Image shrunk(const Image& image) {
  const auto scaled = [&](int64_t side) {
    return std::max<int64_t>(side * kMaxThumbnailSide / longest_side(image), 1);
  };
  const Size size{scaled(image.size.height), scaled(image.size.width)};
  return resample_antialiased(image, {size, whole(size)}, Interpolation::kBilinear);
}

// A small copy of the whole picture, as a data: URL. Fails as decoding does.
std::string thumbnail_url(const EncodedExample& example, int channels) {
  Image image = decode_image(example, channels);
  if (longest_side(image) <= kMaxLosslessSide) {
    return "data:image/png;base64," + base64(encode_png(image.levels, image.size, channels));
  }
  if (longest_side(image) > kMaxThumbnailSide) image = shrunk(image);
  return "data:image/jpeg;base64," +
         base64(encode_jpeg(image.levels, image.size, channels, kThumbnailQuality));
}

constexpr size_t kMistakes = 24;

// Many probabilities round to 1, and those of the labels then still differ.
std::vector<ScoredExample> most_confident_mistakes(const HeadScores& head) {
  std::vector<ScoredExample> mistakes;
  std::ranges::remove_copy_if(head.examples, std::back_inserter(mistakes),
                              &ScoredExample::is_correct);
  const size_t kept = std::min(kMistakes, mistakes.size());
  std::ranges::partial_sort(mistakes, mistakes.begin() + kept, {}, [](const ScoredExample& one) {
    return std::tuple(-one.predicted.probability, one.predicted.label_probability, one.index);
  });
  mistakes.resize(kept);
  return mistakes;
}

ReportJson describe_mistake(const ScoredExample& mistake, const Dataset& dataset) {
  const std::string location = dataset.location(mistake.index);
  ReportJson entry = {{"index", mistake.index},
                      {"location", location},
                      {"label", mistake.label},
                      {"predicted", mistake.predicted.id},
                      {"probability", mistake.predicted.probability},
                      {"label_probability", mistake.predicted.label_probability}};
  try {
    const EncodedExample example = dataset.read(mistake.index);
    entry["location"] = with_stored_name(location, example.stored_name);
    entry["thumbnail"] = thumbnail_url(example, dataset.info().channels);
  } catch (const Error& error) {
    entry["problem"] = error.what();  // It was read a moment ago. The scores still hold.
  }
  return entry;
}

ReportJson describe_head(const HeadScores& head, const Dataset& dataset) {
  ReportJson entry = {{"name", head.name},
                      {"accuracy", head.scores.overall().accuracy()},
                      {"recall_5", head.scores.recall_5()},
                      {"loss", head.scores.loss()}};
  const Confusion confusion(head);
  for (size_t id = 0; const Confusion::ClassCounts& counts : confusion.classes()) {
    entry["classes"].push_back({{"name", head.class_names[id++]},
                                {"examples", counts.examples},
                                {"precision", or_null(counts.precision())},
                                {"recall", or_null(counts.recall())},
                                {"f1", or_null(counts.f1())}});
  }
  for (const auto& [label, predicted, count] : confusion.cells()) {
    entry["confusion"].push_back({label, predicted, count});
  }
  entry["mistakes"] = ReportJson::array();
  for (const ScoredExample& mistake : most_confident_mistakes(head)) {
    entry["mistakes"].push_back(describe_mistake(mistake, dataset));
  }
  return entry;
}

}  // namespace

std::string evaluation_file(const std::vector<HeadScores>& heads, int64_t bad_examples,
                            const Dataset& dataset, int64_t global_step) {
  ReportJson file = {{"global_step", global_step},
                     {"split", dataset.info().split},
                     {"examples_in_split", dataset.size()},
                     {"examples", heads.front().examples.size()},
                     {"bad_examples", bad_examples}};
  for (const HeadScores& head : heads) {
    file["heads"].push_back(describe_head(head, dataset));
  }
  return json_text(file) + "\n";
}

bool is_evaluation_file(std::string_view start) {
  return start.starts_with(R"({"global_step":)") &&
         start.find(R"(,"examples_in_split":)") != std::string_view::npos;
}

}  // namespace tic
