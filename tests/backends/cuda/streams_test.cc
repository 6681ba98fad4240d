// Programs on several streams, and the lowering that they build on.

#include <bitset>
#include <set>

#include "backends/selftest/interpreter.h"
#include "backends/selftest/op_check.h"
#include "backends/selftest/stream_check.h"
#include "graph/ops/convolution.h"
#include "graph/ops/lowered.h"
#include "runtime/prepared_graph.h"
#include "runtime/program.h"
#include "step/step_graphs.h"
#include "tests/backends/cuda/gpu_program.h"
#include "tests/backends/cuda/on_double.h"
#include "tests/backends/cuda/timed_models.h"
#include "tests/support/tensors.h"

namespace tic {
namespace {

template <typename T>
std::vector<int> nodes_of(const Graph& graph) {
  std::vector<int> found;
  for (int node = 0; node < graph.nodes().size(); ++node) {
    if (graph.nodes()[node].op.as<T>() != nullptr) found.push_back(node);
  }
  return found;
}

TEST(BranchingCases, HaveEveryLoweredOpAndMatchTheReference) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  std::set<std::string_view> covered;
  for (const DType images : {DType::kFloat32, DType::kBfloat16}) {
    for (const OpCase& test : branching_cases(images)) {
      EXPECT_LE(error_against_reference(test, *gpu), test.in_float32 ? kBfloat16Tolerance : 2e-5)
          << test.name;
      const Graph lowered = fuse_for(*gpu, test.graph);
      for (const Node& node : lowered.nodes()) covered.insert(node.op.name());
    }
  }
  EXPECT_THAT(covered, testing::IsSupersetOf({"PackWeights", "UnpackGradients", "PadForTensorCores",
                                              "PackedConv", "PackedConvInputGrad",
                                              "AddConvInputGrad", "PackedConvWeightGrad"}));
}

TEST(BranchingCases, AccumulateOnceThoughTheirPlansAreTimed) {
  start_double();
  const auto gpu = open_gpu(0, {.precision = Precision::kFloat32, .caches_plans = false});
  const OpCase test = branching_cases(DType::kFloat32).front();
  Program program(test.graph, *gpu, {});
  for (const auto& [name, input] : test.given) program.feed(name, input);
  const auto outputs_of_a_run = [&] {
    program.run();
    NamedTensors outputs;
    for (const std::string& name : program.output_names()) {
      outputs[name] = copy_from(*gpu, program.output(name));
    }
    return outputs;
  };
  const NamedTensors while_timing = outputs_of_a_run();
  expect_close(while_timing, outputs_of_a_run(), 1e-5);
  EXPECT_LE(error_against_reference(test, *gpu), 2e-5);
}

TEST(Packing, TakesMoreWeightsThanOneLaunchHolds) {
  Graph graph;
  OpCase test{"many layers"};
  test.given["x"] = random_floats({1, 2, 2, 3}, 0);
  const Value x = graph.input("x", test.given["x"].type());
  for (int layer = 1; layer <= 130; ++layer) {
    const std::string name = std::to_string(layer);
    test.given[name] = random_floats({1, 1, 3, layer}, layer);
    graph.output(name,
                 emit(Conv{{.size = {1, 1}}}, {x, graph.input(name, test.given[name].type())}));
  }
  test.graph = graph;
  start_double();
  EXPECT_LE(error_against_reference(test, *open_gpu()), 2e-5);
}

TEST(Constants, AreFilledOnceAndNeverOverwritten) {
  start_double();
  const std::unique_ptr<Device> gpu = open_gpu();
  Graph graph;
  graph.output("y", emit(Scale{3}, {fill(graph, {4}, 2)}));
  Program program(graph, *gpu, {});
  EXPECT_EQ(program.size(), 1);
  program.run();
  program.run();
  EXPECT_THAT(floats_of(program.fetch("y")), testing::Each(6));
}

// The branching network, with its plans open to tampering.
class ForkedProgram : public testing::Test {
 protected:
  using Tamper = std::function<void(PreparedGraph&)>;

  // Whether a replay gives the bits of the kernels run one at a time.
  bool is_right(const char* order, const Tamper& tamper) {
    start_double(order);
    const std::unique_ptr<Device> gpu = open_gpu();
    PreparedGraph prepared = prepare_for(*gpu, fuse_for(*gpu, test.graph));
    const NamedTensors expected = interpret(prepared.fused, *gpu, test.given);
    tamper(prepared);
    Program program(std::move(prepared), *gpu, {});
    const Device::Work replay = gpu->record([&] { program.run(); });
    replay();
    for (const auto& [name, input] : test.given) program.feed(name, input);
    replay();
    streams = cuda_double::take_journal(0).back().streams;
    return std::ranges::all_of(expected, [&](const auto& output) {
      return floats_of(program.fetch(output.first)) == floats_of(output.second);
    });
  }

  const OpCase test = branching_cases(DType::kFloat32).front();
  int streams = 0;
};

TEST_F(ForkedProgram, UsesEveryStreamAndIsRightInEitherOrder) {
  for (const char* order : {"eager=0", "eager=1"}) {
    EXPECT_TRUE(is_right(order, [](PreparedGraph&) {})) << order;
    EXPECT_EQ(streams, kStreams);
  }
}

// No convolution follows this kernel, so no rule is broken and only its results can tell.
TEST_F(ForkedProgram, IsWrongIfAKernelMissesAWait) {
  const auto unpack_on_the_main_stream = [](bool waits) {
    return [waits](PreparedGraph& prepared) {
      const int last_gradient = nodes_of<PackedConvWeightGrad>(prepared.fused).back();
      const int unpack = nodes_of<UnpackGradients>(prepared.fused).back();
      prepared.streams.slots[unpack] = {.stream = 0};
      if (waits) prepared.streams.slots[unpack].waits = {last_gradient};
    };
  };
  EXPECT_TRUE(is_right("eager=0", unpack_on_the_main_stream(/*waits=*/true)));
  EXPECT_FALSE(is_right("eager=0", unpack_on_the_main_stream(/*waits=*/false)));
}

TEST_F(ForkedProgram, BreaksARuleIfAConvolutionMissesAWait) {
  const Tamper drop_waits = [](PreparedGraph& prepared) {
    for (const int node : nodes_of<AddConvInputGrad>(prepared.fused)) {
      prepared.streams.slots[node].waits.clear();
    }
  };
  EXPECT_DEATH(is_right("", drop_waits), "serves one stream at a time");
}

TEST_F(ForkedProgram, BreaksARuleIfItsMemoryIsPlannedForOneStream) {
  const Tamper share_memory = [](PreparedGraph& prepared) {
    std::vector<size_t> scratch_bytes;
    scratch_bytes.reserve(prepared.kernels.size());
    for (const Kernel& kernel : prepared.kernels) scratch_bytes.push_back(kernel.scratch_bytes);
    prepared.plan = plan_memory(prepared.fused, scratch_bytes);
  };
  EXPECT_DEATH(is_right("", share_memory), "serves one stream at a time");
}

// Counts the pairs of nodes that use the same memory, one of them to write, with no chain of waits
// between them. It takes only the streams, the waits and the addresses from the plans.
class RaceFinder {
 public:
  explicit RaceFinder(const PreparedGraph& prepared) : prepared_(prepared) {}

  int count() {
    const std::vector<Node>& nodes = prepared_.fused.nodes();
    std::vector<std::bitset<kMostNodes>> before(nodes.size());
    std::map<int, int> last_on_stream;
    int races = 0;
    for (int node = 0; node < nodes.size(); ++node) {
      if (!nodes[node].is_computed() || nodes[node].op.as<Constant>() != nullptr) continue;
      const StreamPlan::Slot& slot = prepared_.streams.slots.at(node);
      std::vector<int> awaited = slot.waits;
      if (last_on_stream.contains(slot.stream)) awaited.push_back(last_on_stream[slot.stream]);
      for (const int earlier : awaited) (before[node] |= before[earlier]).set(earlier);
      last_on_stream[slot.stream] = node;

      const std::vector<Access> own = accesses_of(node);
      for (const Access& other : accesses_) {
        if (before[node][other.node]) continue;
        for (const Access& access : own) races += access.conflicts_with(other) ? 1 : 0;
      }
      accesses_.insert(accesses_.end(), own.begin(), own.end());
    }
    return races;
  }

 private:
  static constexpr size_t kMostNodes = 4096;

  struct Access {
    int node;
    Place place;
    size_t bytes;
    bool writes;

    bool conflicts_with(const Access& other) const {
      if (!writes && !other.writes) return false;
      const auto* start = std::get_if<size_t>(&place);
      const auto* other_start = std::get_if<size_t>(&other.place);
      if (start == nullptr || other_start == nullptr) return place == other.place;
      return std::max(*start, *other_start) < std::min(*start + bytes, *other_start + other.bytes);
    }
  };

  std::vector<Access> accesses_of(int node) const {
    const auto& [graph, kernels, plan, streams] = prepared_;
    std::vector<Access> all = {
        {node, plan.scratch_offsets[node], kernels[node].scratch_bytes, true}};
    for (const Port input : graph.nodes()[node].inputs) {
      all.push_back({node, plan.places.at(input), graph.type(input).bytes(), false});
    }
    for (int k = 0; const TensorType& output : graph.nodes()[node].outputs) {
      all.push_back({node, plan.places.at({node, k++}), output.bytes(), true});
    }
    return all;
  }

  const PreparedGraph& prepared_;
  std::vector<Access> accesses_;
};

// The most launches that have to follow each other.
int longest_chain(const PreparedGraph& prepared) {
  std::vector<int> chain(prepared.kernels.size());
  std::array<int, kStreams> on_stream{};
  for (size_t node = 0; node < chain.size(); ++node) {
    const Node& own = prepared.fused.nodes()[node];
    if (!own.is_computed() || own.op.as<Constant>() != nullptr) continue;
    const StreamPlan::Slot& slot = prepared.streams.slots[node];
    int& length = on_stream[slot.stream];
    for (const int earlier : slot.waits) length = std::max(length, chain[earlier]);
    chain[node] = length += prepared.kernels[node].launches;
  }
  return std::ranges::max(on_stream);
}

class PlannedStreams : public testing::TestWithParam<const char*> {
 protected:
  PlannedStreams() { start_double(); }

  PreparedGraph prepare(int batch_size, bool streams) const {
    const OfflineGpu card = cuda::platform().find_offline_gpu("H100", {.streams = streams});
    const StepSettings step = default_step_of(GetParam(), batch_size, Precision::kBfloat16);
    return prepare_for(*card.target, fuse_for(*card.target, gradient_graph(step, 0, 1).parts[0]));
  }
};
INSTANTIATE_TEST_SUITE_P(LargeModels, PlannedStreams, timed_models(),
                         [](const auto& info) { return info.param; });

TEST_P(PlannedStreams, HaveNoRaceAndCostLittleMemory) {
  for (const int batch_size : {32, 256}) {
    PreparedGraph forked = prepare(batch_size, /*streams=*/true);
    const PreparedGraph in_order = prepare(batch_size, /*streams=*/false);
    EXPECT_EQ(RaceFinder(forked).count(), 0);
    EXPECT_TRUE(forked.plan.late_assignments.empty());
    EXPECT_LE(forked.plan.arena_bytes, 1.15 * in_order.plan.arena_bytes);

    const int64_t launches = traffic_of(forked).launches;
    fmt::print("batch {}: a chain of {} in {} launches, in {:.3f} times the memory\n", batch_size,
               longest_chain(forked), launches,
               1.0 * forked.plan.arena_bytes / in_order.plan.arena_bytes);
    const bool branches = GetParam() == std::string_view("inception_v3");
    EXPECT_LE(longest_chain(forked), (branches ? 0.6 : 0.95) * launches);

    forked.plan = in_order.plan;
    EXPECT_GT(RaceFinder(forked).count(), 0);
  }
}

TEST_P(PlannedStreams, PackOnceAndUnpackForEachBucket) {
  const Graph graph = prepare(32, /*streams=*/true).fused;
  EXPECT_EQ(nodes_of<PackWeights>(graph).size(), 1);
  EXPECT_EQ(nodes_of<UnpackGradients>(graph).size(), 4);
  EXPECT_EQ(nodes_of<PadForTensorCores>(graph).size(), 0);
  EXPECT_EQ(nodes_of<Fill>(graph).size(), 0);
}

class LargeForkCheck : public GpuProgramTest {};

TEST_F(LargeForkCheck, TellsAFaultInTheStreamsFromOneInAKernel) {
  set_double("gpus=1,ignores_edges=1");
  const Outcome outcome = run({"doctor", "--quick"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.output, has_all("several streams", "--nocuda_streams"));
  succeed({"doctor", "--quick", "--nocuda_streams"});
}

}  // namespace
}  // namespace tic
