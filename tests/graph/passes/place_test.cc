#include "graph/passes/place.h"

#include <gmock/gmock.h>

#include "graph/ops/transfer.h"
#include "graph/passes/differentiate.h"
#include "models/layers/layers.h"

namespace tic {
namespace {

// A trunk and two branches, with the gradient of each variable assigned to its name.
Graph two_branches(const std::map<std::string, int>& devices) {
  Graph graph;
  Network network{graph};
  const Scope scope(network);
  const Value trunk = conv("trunk", 4, {3, 3})(scope, graph.input("x", floats({2, 6, 6, 3})));
  const Value a = chain(scope, trunk, {conv("a", 5, {3, 3}), global_avg_pool()});
  const Value b = chain(scope, trunk, {conv("b", 5, {3, 3}), global_avg_pool()});
  const Value sum = a + b;
  place(graph, devices);
  const Values gradients = differentiate(sum, fill(graph, sum.shape(), 1), network.variable_values);
  for (size_t k = 0; k < gradients.size(); ++k)
    graph.assign(network.variables[k].name, gradients[k]);
  graph.output("sum", sum);
  return graph;
}

std::vector<std::string_view> main_ops(const Graph& graph) {
  std::vector<std::string_view> names;
  for (const Node& node : graph.nodes()) {
    if (is_transfer(node.op) || node.op.name().starts_with("Conv")) names.push_back(node.op.name());
  }
  return names;
}

TEST(Split, SendsEarlyAndReceivesLateSoThatBranchesRunSideBySide) {
  const auto [parts, edges] = split(two_branches({{"b/weights", 1}, {"b/biases", 1}}), 2);
  EXPECT_THAT(main_ops(parts[0]),
              testing::ElementsAre("Conv", "Send", "Conv", "Receive", "ConvWeightGrad",
                                   "ConvInputGrad", "Receive", "ConvWeightGrad"));
  EXPECT_THAT(main_ops(parts[1]), testing::ElementsAre("Receive", "Conv", "Send", "ConvWeightGrad",
                                                       "ConvInputGrad", "Send"));
  EXPECT_THAT(parts[1].assignments(),
              testing::ElementsAre(testing::Key("b/biases"), testing::Key("b/weights")));

  std::vector<Shape> shapes;
  shapes.reserve(edges.size());
  for (const CrossDeviceEdge& edge : edges) shapes.push_back(edge.type.shape);
  EXPECT_THAT(shapes,
              testing::ElementsAre(Shape{2, 6, 6, 4}, Shape{2, 1, 1, 5}, Shape{2, 6, 6, 4}));
}

}  // namespace
}  // namespace tic
