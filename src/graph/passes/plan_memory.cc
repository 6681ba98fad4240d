#include "graph/passes/plan_memory.h"

#include <algorithm>
#include <climits>
#include <optional>

#include "base/tensor.h"

namespace tic {
namespace {

constexpr int kForever = INT_MAX;

// A range of the arena, live from node `first` to node `last` inclusive.
struct Block {
  size_t bytes;
  int first;
  int last;
  size_t offset = 0;
};

// Largest first, each at the lowest offset that is free for its whole lifetime. Returns the total
// size.
size_t pack(std::vector<Block>& blocks) {
  std::vector<Block*> by_size;
  by_size.reserve(blocks.size());
  for (Block& block : blocks) by_size.push_back(&block);
  std::ranges::sort(by_size, [](const Block* a, const Block* b) {
    return a->bytes != b->bytes ? a->bytes > b->bytes : a < b;
  });

  size_t total = 0;
  std::vector<const Block*> by_offset;
  for (Block* block : by_size) {
    for (const Block* other : by_offset) {
      if (other->last < block->first || other->first > block->last) continue;
      if (block->offset + block->bytes <= other->offset) break;
      block->offset = std::max(block->offset, other->offset + other->bytes);
    }
    by_offset.insert(std::ranges::upper_bound(by_offset, block->offset, {}, &Block::offset), block);
    total = std::max(total, block->offset + block->bytes);
  }
  return total;
}

class Planner {
 public:
  explicit Planner(const Graph& graph) : graph_(graph) {
    for (int node = 0; node < graph.nodes().size(); ++node) {
      for (const Port input : graph.nodes()[node].inputs) last_reader_[input] = node;
      if (const auto* variable = graph.nodes()[node].op.as<Variable>()) {
        ensure(variables_.emplace(variable->name, Port{node, 0}).second, "a variable has one node");
        plan_.places[{node, 0}] = variable->name;
      }
    }
    for (const auto& [name, port] : graph.outputs()) last_reader_[port] = kForever;
    for (const auto& [name, port] : graph.assignments()) last_reader_[port] = kForever;
  }

  MemoryPlan plan(const std::vector<size_t>& scratch_bytes) && {
    for (const auto& [variable, next] : graph_.assignments()) place_assignment(variable, next);

    std::vector<size_t> scratch_blocks;
    for (int node = 0; node < graph_.nodes().size(); ++node) {
      for (int k = 0; k < graph_.nodes()[node].outputs.size(); ++k) {
        if (!plan_.places.contains({node, k})) assign_block({node, k});
      }
      scratch_blocks.push_back(add_block(scratch_bytes[node], node, node));
    }

    plan_.arena_bytes = pack(blocks_);
    for (const auto& [port, block] : block_of_) plan_.places[port] = blocks_[block].offset;
    for (const size_t block : scratch_blocks)
      plan_.scratch_offsets.push_back(blocks_[block].offset);
    return std::move(plan_);
  }

 private:
  int last_reader(Port port) const {
    const auto found = last_reader_.find(port);
    return found != last_reader_.end() ? found->second : port.node;
  }

  // The input that this output may be written over, if its node is the last to read it.
  std::optional<Port> overwritable_input(Port output) const {
    const Node& node = graph_.nodes()[output.node];
    if (!node.op.in_place()) return std::nullopt;
    const Port input = node.inputs[output.output];
    if (last_reader(input) != output.node || std::ranges::count(node.inputs, input) > 1) {
      return std::nullopt;
    }
    return input;
  }

  void place_assignment(const std::string& variable, Port next) {
    const auto old = variables_.find(variable);
    const bool old_is_dead = old == variables_.end() || last_reader(old->second) < next.node ||
                             overwritable_input(next) == old->second;
    if (old_is_dead && !plan_.places.contains(next)) {
      plan_.places[next] = variable;
      return;
    }
    ensure(old == variables_.end() || last_reader(old->second) != kForever,
           "an assigned variable is not also an output");
    plan_.late_assignments[variable] = next;
  }

  void assign_block(Port port) {
    const size_t bytes = graph_.type(port).bytes();
    if (!graph_.nodes()[port.node].is_computed()) {
      block_of_[port] = add_block(bytes, 0, kForever);
      return;
    }
    const std::optional<Port> input = overwritable_input(port);
    if (input && block_of_.contains(*input) && graph_.nodes()[input->node].is_computed()) {
      block_of_[port] = block_of_[*input];
      blocks_[block_of_[port]].last = last_reader(port);
    } else {
      block_of_[port] = add_block(bytes, port.node, last_reader(port));
    }
  }

  size_t add_block(size_t bytes, int first, int last) {
    blocks_.push_back({align_up(bytes), first, last});
    return blocks_.size() - 1;
  }

  const Graph& graph_;
  std::map<Port, int> last_reader_;
  std::map<std::string, Port> variables_;
  std::vector<Block> blocks_;
  std::map<Port, size_t> block_of_;
  MemoryPlan plan_;
};

}  // namespace

MemoryPlan plan_memory(const Graph& graph, const std::vector<size_t>& scratch_bytes) {
  return Planner(graph).plan(scratch_bytes);
}

}  // namespace tic
