// The mean and the root mean square of each of Slim's layers. The first that is off locates a bug.

#include <algorithm>
#include <cmath>

#include "backends/cpu/cpu_device.h"
#include "graph/passes/prune.h"
#include "models/zoo/catalogue.h"
#include "runtime/program.h"
#include "tests/models/zoo/recorded_model.h"

namespace tic {
namespace {

struct Statistics {
  double mean;
  double rms;
};

Statistics statistics_of(std::span<const float> values) {
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += value;
    squares += value * value;
  }
  return {sum / values.size(), std::sqrt(squares / values.size())};
}

double statistics_error(Statistics actual, Statistics expected) {
  return std::max(std::abs(actual.mean - expected.mean), std::abs(actual.rms - expected.rms)) /
         expected.rms;
}

class LayerStatistics : public RecordedModel {
 protected:
  // Without the auxiliary head, unless it is training.
  Graph graph_for(const Tensor& images, bool is_training) const {
    Graph graph;
    Network network{graph};
    if (is_training) network.training = TrainingMode{.dropout_keep_prob = 1};
    Values heads =
        find_model(GetParam())
            .build(Scope(network), graph.input("images", images.type()), slim["num_classes"]);
    if (!is_training) heads.resize(1);
    for (size_t k = 0; k < heads.size(); ++k) graph.output(fmt::format("head {}", k), heads[k]);
    return prune(graph);
  }

  // Of each op that gives images, in the order in which they run.
  std::vector<Statistics> run(Graph graph, const Tensor& images) {
    std::vector<std::string> outputs;
    for (int node = 0; node < graph.nodes().size(); ++node) {
      const Value value = graph.outputs_of(node)[0];
      if (!graph.nodes()[node].is_computed() || value.shape().size() != 4) continue;
      graph.output(outputs.emplace_back(std::to_string(node)), value);
    }
    Program program(graph, cpu, weights);
    program.feed("images", images);
    program.run();
    std::vector<Statistics> statistics(outputs.size());
    std::ranges::transform(outputs, statistics.begin(), [&](const std::string& output) {
      return statistics_of(program.fetch(output).values<float>());
    });
    return statistics;
  }

  CpuDevice cpu{2};
};

std::vector<std::string> slims_models() {
  std::vector<std::string> names = models_with_tables();
  std::erase_if(names, [](const auto& name) {
    const std::string_view preprocessing = find_model(name).preprocessing;
    return preprocessing == "torchvision" || preprocessing.starts_with("timm");
  });
  return names;
}

INSTANTIATE_TEST_SUITE_P(Slow, LayerStatistics, testing::ValuesIn(slims_models()), model_name);

// A layer is several of our ops, or none if it changes nothing. So each must match the op that
// the layer before it did, or a later one.
TEST_P(LayerStatistics, AppearInSlimsOrder) {
  const Json cases = recorded("layers/" + GetParam() + ".json");
  for (const auto& [name, layers] : cases.items()) {
    const Tensor images = images_for(slim["cases"][name]);
    const std::vector<Statistics> ops = run(graph_for(images, name == "training"), images);
    const double tolerance = layers["tolerance"];
    auto op = ops.begin();
    for (int layer = 0; const Json& mean_rms : layers["mean_rms"]) {
      const Statistics expected{mean_rms[0], mean_rms[1]};
      op = std::find_if(op, ops.end(), [&](Statistics actual) {
        return statistics_error(actual, expected) <= tolerance;
      });
      ASSERT_NE(op, ops.end()) << "no op matches layer " << layer << " of " << name;
      ++layer;
    }
  }
}

}  // namespace
}  // namespace tic
