#include "graph/passes/rewriter.h"

#include <utility>

namespace tic {

void Rewriter::copy(int old_node) {
  const Node& node = old_.nodes()[old_node];
  std::vector<Port> outputs(node.outputs.size());
  for (int k = 0; k < outputs.size(); ++k) outputs[k] = {old_node, k};
  new_.place_new_nodes_on(node.device);
  replace(outputs, node.op, node.inputs);
}

void Rewriter::replace(const std::vector<Port>& old_outputs, Op op,
                       const std::vector<Port>& old_inputs) {
  Values inputs;
  for (const Port input : old_inputs) inputs.push_back(mapped_.at(input));
  const Values outputs = new_.add(std::move(op), inputs);
  for (size_t k = 0; k < old_outputs.size(); ++k) replace(old_outputs[k], outputs.at(k));
}

void Rewriter::replace(Port old, Value next) {
  ensure(next.type() == old_.type(old), "a rewrite keeps types");
  mapped_[old] = next;
}

Graph Rewriter::finish() && {
  for (const auto& [name, port] : old_.outputs()) new_.output(name, mapped_.at(port));
  for (const auto& [name, port] : old_.assignments()) new_.assign(name, mapped_.at(port));
  return std::move(new_);
}

}  // namespace tic
