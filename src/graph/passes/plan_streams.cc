#include "graph/passes/plan_streams.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <span>
#include <utility>

#include "graph/ops/attention.h"
#include "graph/ops/convolution.h"
#include "graph/ops/lowered.h"
#include "graph/ops/transfer.h"

namespace tic {
namespace {

using Clock = StreamPlan::Clock;

bool does_work(const Node& node) { return node.is_computed() && !node.op.is_any_of<Constant>(); }

Clock no_nodes() {
  Clock clock;
  clock.fill(-1);
  return clock;
}

void advance(Clock& clock, const Clock& other) {
  for (int stream = 0; stream < kStreams; ++stream) {
    clock[stream] = std::max(clock[stream], other[stream]);
  }
}

class StreamPlanner {
 public:
  StreamPlanner(const Graph& graph, const std::vector<size_t>& scratch_bytes, size_t window_bytes)
      : graph_(graph), scratch_bytes_(scratch_bytes), window_bytes_(window_bytes) {
    known_.fill(no_nodes());
    plan_.slots.resize(graph.nodes().size(), {.finished = no_nodes()});
  }

  StreamPlan plan() && {
    for (int node = 0; node < graph_.nodes().size(); ++node) {
      if (!does_work(graph_.nodes()[node])) continue;
      is_transfer(graph_.nodes()[node].op) ? add_transfer(node) : add_kernel(node);
    }
    for (int node = 0; node < graph_.nodes().size(); ++node) {
      plan_.slots[node].last_beside = find_last_beside(node);
    }
    return std::move(plan_);
  }

 private:
  // What has finished once this node has.
  Clock after(int node) const {
    Clock clock = plan_.slots[node].finished;
    clock[plan_.slots[node].stream] = node;
    return clock;
  }

  void add_transfer(int node) {
    plan_.slots[node].finished = last_;
    last_[0] = node;
    known_.fill(last_);
  }

  void add_kernel(int node) {
    Clock needed = behind_window_;
    for (const Port input : graph_.nodes()[node].inputs) {
      if (does_work(graph_.nodes()[input.node])) advance(needed, after(input.node));
    }
    StreamPlan::Slot& slot = plan_.slots[node];
    slot.stream = choose_stream(graph_.nodes()[node], needed);

    // The latest first, since a wait for it may make the others needless.
    Clock& known = known_[slot.stream];
    std::ranges::sort(needed, std::greater());
    for (const int earlier : needed) {
      if (earlier < 0 || earlier <= known[plan_.slots[earlier].stream]) continue;
      slot.waits.push_back(earlier);
      advance(known, after(earlier));
    }
    slot.finished = known;
    known[slot.stream] = node;
    last_[slot.stream] = node;
    slide_window(node);
  }

  // A node carries on a stream whose work it has to wait for anyway, at best that of an input.
  int choose_stream(const Node& node, const Clock& needed) const {
    if (node.op.is_any_of<PackedConvWeightGrad, UnpackGradients>()) return kWeightGradientStream;
    // Their library needs a large workspace for each stream that it is called on.
    if (node.op.is_any_of<Dense, DenseInputGrad, DenseWeightGrad, Attention, AttentionGrad>())
      return 0;

    const auto branches = std::span(last_).first(kWeightGradientStream);
    for (int stream = 0; stream < branches.size(); ++stream) {
      if (std::ranges::count(node.inputs, branches[stream], &Port::node) > 0) return stream;
    }
    for (int stream = 0; stream < branches.size(); ++stream) {
      if (branches[stream] <= needed[stream]) return stream;
    }
    return static_cast<int>(std::ranges::min_element(branches) - branches.begin());
  }

  size_t bytes_taken_by(int index) const {
    const Node& node = graph_.nodes()[index];
    size_t bytes = scratch_bytes_[index];
    for (const TensorType& output : node.outputs) bytes += output.bytes();
    return bytes;
  }

  void slide_window(int node) {
    if (!window_.empty()) bytes_after_oldest_ += bytes_taken_by(node);
    window_.push_back(node);
    while (bytes_after_oldest_ > window_bytes_) {
      advance(behind_window_, after(window_.front()));
      window_.pop_front();
      bytes_after_oldest_ -= bytes_taken_by(window_.front());
    }
  }

  int find_last_beside(int node) const {
    if (!does_work(graph_.nodes()[node])) return node;
    for (int later = static_cast<int>(graph_.nodes().size()) - 1; later > node; --later) {
      if (!plan_.precedes(node, later) && does_work(graph_.nodes()[later])) return later;
    }
    return node;
  }

  const Graph& graph_;
  const std::vector<size_t>& scratch_bytes_;
  size_t window_bytes_;
  StreamPlan plan_;
  Clock last_ = no_nodes();
  std::array<Clock, kStreams> known_{};  // What has finished when each stream's next node starts.
  std::deque<int> window_;               // The nodes that the next one may overlap.
  size_t bytes_after_oldest_ = 0;
  Clock behind_window_ = no_nodes();
};

}  // namespace

StreamPlan plan_streams(const Graph& graph, const std::vector<size_t>& scratch_bytes,
                        size_t window_bytes) {
  const auto convolves = [](const Node& node) { return node.op.is_any_of<PackedConv>(); };
  if (std::ranges::none_of(graph.nodes(), convolves)) return {};
  return StreamPlanner(graph, scratch_bytes, window_bytes).plan();
}

}  // namespace tic
