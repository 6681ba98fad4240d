#include "tools/inspect/dataset_census.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/process/thread_team.h"
#include "base/progress.h"
#include "data/image/decode.h"
#include "io/pictures/picture_headers.h"
#include "tasks/tasks.h"

namespace tic {
namespace {

struct Examined {
  std::vector<int> classes;  // None if the example cannot even be read.
  Size size;
  std::string_view format;
  std::optional<BadPicture> problem;
};

Examined examine(const Task& task, const Dataset& dataset, int64_t index) {
  EncodedExample example;
  try {
    example = dataset.read(index);
  } catch (const Error& error) {
    return {.problem = BadPicture{dataset.location(index), error.what()}};
  }
  const std::vector<int> classes = task.classes_in(example.targets.front());
  try {
    return {.classes = classes,
            .size = decode_image(example, dataset.info().channels).size,
            .format = example.raw ? "raw" : picture_format(example.bytes)};
  } catch (const Error& error) {
    const std::string location = with_stored_name(dataset.location(index), example.stored_name);
    return {.classes = classes, .problem = BadPicture{location, location + ": " + error.what()}};
  }
}

}  // namespace

Census take_census(const Dataset& dataset, int threads) {
  Census census{.per_class = std::vector<int64_t>(dataset.info().num_classes())};
  const std::shared_ptr<const Task> task = make_task();
  std::map<int64_t, BadPicture> problems;
  ProgressBar bar("Decoding pictures", dataset.size());
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  ThreadTeam team(threads, [&] { next = dataset.size(); });
  team.run([&](int /*member*/) {
    for (int64_t index = next++; index < dataset.size(); index = next++) {
      const Examined example = examine(*task, dataset, index);
      const std::scoped_lock lock(mutex);
      for (const int id : example.classes) ++census.per_class[id];
      if (example.problem) {
        problems[index] = *example.problem;
      } else {
        ++census.per_size[{example.size.height, example.size.width}];
        ++census.per_format[std::string(example.format)];
      }
      bar.update(index + 1);
    }
  });
  for (auto& [index, problem] : problems) census.problems.push_back(std::move(problem));
  return census;
}

}  // namespace tic
