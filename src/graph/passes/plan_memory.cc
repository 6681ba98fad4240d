#include "graph/passes/plan_memory.h"

#include <algorithm>
#include <climits>
#include <optional>
#include <set>

#include "base/tensor.h"
#include "graph/ops/finished_sums.h"
#include "graph/ops/lowered.h"

namespace tic {
namespace {

constexpr int kForever = INT_MAX;

bool is_kept_between_runs(const Node& node) {
  return !node.is_computed() || node.op.as<Constant>() != nullptr;
}

bool may_be_in_place(const Op& op, int output) {
  const auto* statistics = op.as<SumsAndStatistics>();
  return statistics != nullptr ? output < statistics->outputs_in_place() : op.in_place();
}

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
  Planner(const Graph& graph, const StreamPlan& streams) : graph_(graph), streams_(streams) {
    for (int node = 0; node < graph.nodes().size(); ++node) {
      for (const Port input : graph.nodes()[node].inputs) readers_[input].push_back(node);
      if (const auto* variable = graph.nodes()[node].op.as<Variable>()) {
        ensure(variables_.emplace(variable->name, Port{node, 0}).second, "a variable has one node");
        plan_.places[{node, 0}] = variable->name;
      }
    }
    for (const auto& [name, port] : graph.outputs()) results_.insert(port);
    for (const auto& [name, port] : graph.assignments()) results_.insert(port);
  }

  MemoryPlan plan(const std::vector<size_t>& scratch_bytes) && {
    for (const auto& [variable, next] : graph_.assignments()) place_assignment(variable, next);

    std::vector<size_t> scratch_blocks;
    for (int node = 0; node < graph_.nodes().size(); ++node) {
      for (int k = 0; k < graph_.nodes()[node].outputs.size(); ++k) {
        if (!plan_.places.contains({node, k})) assign_block({node, k});
      }
      scratch_blocks.push_back(add_block(scratch_bytes[node], node, streams_.last_beside(node)));
    }

    plan_.arena_bytes = pack(blocks_);
    for (const auto& [port, block] : block_of_) plan_.places[port] = blocks_[block].offset;
    for (const size_t block : scratch_blocks)
      plan_.scratch_offsets.push_back(blocks_[block].offset);
    return std::move(plan_);
  }

 private:
  std::vector<int> readers_of(Port port) const {
    const auto found = readers_.find(port);
    return found != readers_.end() ? found->second : std::vector<int>{};
  }

  // The last node that may start while the value is still in use.
  int end_of_life(Port port) const {
    if (results_.contains(port)) return kForever;
    int last = streams_.last_beside(port.node);
    for (const int reader : readers_of(port)) last = std::max(last, streams_.last_beside(reader));
    return last;
  }

  // How many reads of the value may be unfinished when the node starts, its own included.
  int64_t reads_left(Port port, int node) const {
    if (results_.contains(port)) return kForever;
    return std::ranges::count_if(readers_of(port),
                                 [&](int reader) { return !streams_.precedes(reader, node); });
  }

  // The input that this output may be written over, if its node is the last to read it.
  std::optional<Port> overwritable_input(Port output) const {
    const Node& node = graph_.nodes()[output.node];
    if (!may_be_in_place(node.op, output.output)) return std::nullopt;
    const Port input = node.inputs[output.output];
    if (reads_left(input, output.node) > 1) return std::nullopt;
    return input;
  }

  void place_assignment(const std::string& variable, Port next) {
    const auto old = variables_.find(variable);
    const bool old_is_dead = old == variables_.end() || reads_left(old->second, next.node) == 0 ||
                             overwritable_input(next) == old->second;
    if (old_is_dead && !plan_.places.contains(next)) {
      plan_.places[next] = variable;
      return;
    }
    ensure(old == variables_.end() || !results_.contains(old->second),
           "an assigned variable is not also an output");
    plan_.late_assignments[variable] = next;
  }

  void assign_block(Port port) {
    const size_t bytes = graph_.type(port).bytes();
    if (is_kept_between_runs(graph_.nodes()[port.node])) {
      block_of_[port] = add_block(bytes, 0, kForever);
      return;
    }
    const std::optional<Port> input = overwritable_input(port);
    if (input && block_of_.contains(*input) && !is_kept_between_runs(graph_.nodes()[input->node])) {
      block_of_[port] = block_of_[*input];
      blocks_[block_of_[port]].last = end_of_life(port);
    } else {
      block_of_[port] = add_block(bytes, port.node, end_of_life(port));
    }
  }

  size_t add_block(size_t bytes, int first, int last) {
    blocks_.push_back({align_up(bytes), first, last});
    return blocks_.size() - 1;
  }

  const Graph& graph_;
  const StreamPlan& streams_;
  std::map<Port, std::vector<int>> readers_;
  std::set<Port> results_;
  std::map<std::string, Port> variables_;
  std::vector<Block> blocks_;
  std::map<Port, size_t> block_of_;
  MemoryPlan plan_;
};

}  // namespace

MemoryPlan plan_memory(const Graph& graph, const std::vector<size_t>& scratch_bytes,
                       const StreamPlan& streams) {
  return Planner(graph, streams).plan(scratch_bytes);
}

}  // namespace tic
