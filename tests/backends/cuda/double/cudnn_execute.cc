#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <utility>

#include "tests/backends/cuda/double/cudnn_record.h"
#include "tests/backends/cuda/double/loops.h"
#include "tests/backends/cuda/double/memory.h"
#include "tests/backends/cuda/double/numbers.h"
#include "tests/backends/cuda/double/real_cudnn.h"

namespace cuda_double {
namespace {

struct Direction {
  std::string_view name;
  cudnnBackendDescriptorType_t type;
  std::array<Record::Name, 3> tensors;  // x, the weights and y.
  int result;
  void (*compute)(const Convolution&);
};

constexpr Direction kDirections[] = {
    {"weight_grad",
     CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY},
     1,
     compute_weights},
    {"input_grad",
     CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
      CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY},
     0,
     compute_x},
    {"forward",
     CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
     {CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
      CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y},
     2,
     compute_y}};

struct Operand {
  Numbers numbers;
  std::array<int64_t, 4> size;
};

Operand locate(const Record& tensor, const Record& variant_pack) {
  const std::vector<int64_t> ids = variant_pack.get(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
  const auto id = std::ranges::find(ids, tensor.get(CUDNN_ATTR_TENSOR_UNIQUE_ID)[0]);
  const void* pointer =
      variant_pack.get<void*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS).at(id - ids.begin());
  Images images{};
  std::ranges::copy(tensor.get(CUDNN_ATTR_TENSOR_DIMENSIONS), images.size.begin());
  const bool is_bfloat16 =
      tensor.get<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE)[0] == CUDNN_DATA_BFLOAT16;
  return {Numbers::on_device(pointer, images.count(), is_bfloat16,
                             tensor.get(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT)[0]),
          images.size};
}

// As sums in a varying order do, it moves last bits in a way that never repeats.
void disturb(std::vector<float>& values) {
  static std::minstd_rand random(std::random_device{}());
  for (float& value : values) {
    if (random() % 2 == 0) value = std::nextafter(value, 0.0F);
  }
}

const Record& window_of(const Record& operation) {
  const auto type_of = [](const auto& part) { return part.second->type; };
  return *std::ranges::find(operation.parts, CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR, type_of)->second;
}

size_t workspace_bytes(const Record& plan) {
  int64_t bytes = 0;
  TIC_REAL(cudnnBackendGetAttribute, plan.real, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE,
           CUDNN_TYPE_INT64, 1, nullptr, &bytes);
  return bytes;
}

// How a plan's result departs from the exact one.
struct Flaws {
  bool rounds_to_tf32 = false;
  bool sums_in_any_order = false;
  bool drops_last_example = false;
  bool spoils_last_value = false;
  int64_t factor = 1;
};

Flaws flaws_of(const Record& plan, const Direction& direction, const Operand& weights,
               cudaStream_t stream) {
  const Settings& settings = machine().settings;
  const bool is_bfloat16 = weights.numbers.is_bfloat16;
  const bool is_scaled = stream->capture && direction.compute == compute_weights &&
                         weights.size[0] == settings.scaled_gradient_depth;
  const std::string engine = fmt::format("{}:{}", direction.name, plan.engine);
  return {.rounds_to_tf32 = plan.uses_tensor_cores && !is_bfloat16,
          .sums_in_any_order = plan.sums_in_any_order,
          .drops_last_example = engine == settings.careless_engine,
          .spoils_last_value = is_bfloat16 && engine == settings.wrong_bfloat16_engine,
          .factor = is_scaled ? settings.gradient_factor : 1};
}

}  // namespace

void execute(const Record& plan, const Record& variant_pack, cudaStream_t stream) {
  const Record& operation = *plan.graph->parts.at(CUDNN_ATTR_OPERATIONGRAPH_OPS);
  const Direction& direction = *std::ranges::find(kDirections, operation.type, &Direction::type);
  const Record& window = window_of(operation);

  const std::vector<int64_t> strides = window.get(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES);
  const std::vector<int64_t> padding = window.get(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS);
  std::array<Operand, 3> operands{};
  for (size_t k = 0; k < operands.size(); ++k) {
    operands[k] = locate(*operation.parts.at(direction.tensors[k]), variant_pack);
  }

  for (int k = 0; const auto& [numbers, size] : operands) {
    const size_t operand_bytes = numbers.count * (numbers.is_bfloat16 ? 2 : 4);
    check_use({numbers.data, operand_bytes, k++ == direction.result, stream});
  }
  const bool accumulates =
      direction.compute == compute_x &&
      operation.get<float>(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA)[0] == 1;

  const void* workspace = variant_pack.get<void*>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE)[0];
  const size_t bytes = workspace_bytes(plan);
  check_workspace(workspace, bytes, stream);
  std::byte* scribbled = bytes > 0 ? on_device(workspace, bytes) : nullptr;

  // Timing runs one convolution a hundred times on end, and its result need be computed only once.
  // If it accumulates, twice is enough to spoil the sum.
  const Flaws flaws = flaws_of(plan, direction, operands[1], stream);
  const std::string identity = fmt::format(
      "{} {} {} {} {} {} {} {} {}", fmt::ptr(&operation), fmt::ptr(operands[0].numbers.data),
      fmt::ptr(operands[1].numbers.data), fmt::ptr(operands[2].numbers.data), flaws.rounds_to_tf32,
      flaws.sums_in_any_order, flaws.drops_last_example, flaws.spoils_last_value, flaws.factor);

  const auto work = [=, &direction] {
    Gpu& gpu = machine().gpus[stream->gpu];
    if (std::exchange(gpu.latest_convolution, identity) != identity) gpu.repeats_of_convolution = 0;
    if (gpu.repeats_of_convolution++ >= (accumulates ? 2 : 1)) return;
    std::fill_n(scribbled, bytes, std::byte{0xFF});  // Shows a workspace that overlaps a tensor.
    std::array<std::vector<float>, 3> values;
    const auto images = [&](int k) {
      values[k] = operands[k].numbers.read(flaws.rounds_to_tf32);
      return Images{values[k].data(), operands[k].size};
    };
    Convolution convolution{
        images(0), images(1), images(2), {strides[0], strides[1]}, {padding[0], padding[1]}};
    if (flaws.drops_last_example) --convolution.y.size[0];
    const std::vector<float> sum = accumulates ? values[0] : std::vector<float>();
    direction.compute(convolution);

    std::vector<float>& result = values[direction.result];
    for (size_t i = 0; i < sum.size(); ++i) result[i] += sum[i];
    if (flaws.spoils_last_value) result.back() += 1e4;
    if (flaws.sums_in_any_order) disturb(result);
    for (float& value : result) value *= flaws.factor;
    if (direction.compute == compute_y &&
        is_faulty(stream->gpu, &Settings::wrong_convolutions_after)) {
      result[0] += 1;
    }
    operands[direction.result].numbers.write(result);
  };

  const Settings& settings = machine().settings;
  int64_t micros = settings.convolution_micros * (plan.ordinal == settings.fastest_plan ? 1 : 2);
  constexpr int64_t kSlowLaunchMicros = 100;
  if (!stream->capture && plan.ordinal == settings.slow_to_launch_plan) micros += kSlowLaunchMicros;
  enqueue(stream, "convolution by plan " + std::to_string(plan.ordinal), work, micros);
}

}  // namespace cuda_double
