// Model files: their YAML, their layers, and the graph that they build.

#include <set>

#include "base/error.h"
#include "models/model_files/model_file.h"
#include "tests/fuzz/targets.h"
#include "tests/support/saved_text.h"

namespace tic::fuzz {
namespace {

void read(std::string_view input) {
  constexpr int kClasses = 3;
  const Model model = parse_model_file(std::string(input), "net.yaml");
  Graph graph;
  Network network{graph};
  const int side = model.default_image_size;
  const Values heads =
      model.build(Scope(network), graph.input("images", floats({1, side, side, 3})), kClasses);
  ensure(heads.size() == model.heads().size(), "every head is built");
  for (const Value head : heads)
    ensure(head.type().elements() == kClasses, "a head has a logit for each class");

  std::set<std::string> names;
  for (const ModelVariable& variable : network.variables) {
    ensure(names.insert(variable.name).second, "variables have different names");
  }
  for (const auto& head : model.heads())
    ensure(names.contains(head.logits_bias.name), "a head ends in its bias");
}

Inputs seeds() {
  return {R"(version: 1
name: Net
image_size: 16
preprocessing: resize
defaults: {activation: relu6, batch_norm: {decay: 0.9, epsilon: 1e-3, gamma: no}}
trunk:
  layers:
    - conv: &conv {depth: 8, kernel: [3, 1], initializer: {truncated_normal: 0.1}}
    - separable: {<<: *conv, stride: 2, padding: valid}  # A comment.
    - residual:
        name: "Block"
        repeat: 2
        scale: 0.5
        layers: [depthwise, squeeze_excite, batch_norm]
        shortcut: []
    - branches: {join: add, paths: [[], [avg_pool: {stride: 1, padding: same}]]}
heads:
  - {name: A, label: a/b, loss_weight: 0.5, from: Block_1}
  - name: B
    layers: [block: {layers: [max_pool, local_response_norm]}, dense: {depth: 4}, dropout: {keep_prob: 0.5}]
)",
          "---\nname: Net\ntrunk: {model: lenet, end_point: pool2}\nheads: [name: A]\n",
          saved_as("name: Net\nheads:\n- name: A\n",
                   {.encoding = "UTF-16LE", .has_mark = true, .line_end = "\r\n"})};
}

}  // namespace

const Target kModelFiles{"model_files", read, seeds};

}  // namespace tic::fuzz
