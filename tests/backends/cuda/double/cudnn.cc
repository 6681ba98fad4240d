// Each call on a descriptor is recorded and passed on to the real cuDNN, with the GPU's description
// in place of the handle. Only the execution is ours.

#include <span>
#include <string>
#include <utility>

#include "tests/backends/cuda/double/cudnn_record.h"
#include "tests/backends/cuda/double/handle.h"
#include "tests/backends/cuda/double/real_cudnn.h"

using namespace cuda_double;

struct cudnnContext : Handle {};  // NOLINT(readability-identifier-naming): cuDNN's own name.

namespace {

thread_local std::string own_last_error;

std::map<cudnnBackendDescriptor_t, std::shared_ptr<Record>>& records() {
  static auto* const all = new std::map<cudnnBackendDescriptor_t, std::shared_ptr<Record>>;
  return *all;
}

const std::shared_ptr<Record>& record_of(cudnnBackendDescriptor_t descriptor) {
  rule(records().contains(descriptor), "a descriptor is not destroyed before its use");
  return records().at(descriptor);
}

cudnnStatus_t refuse(cudnnStatus_t status, std::string why) {
  own_last_error = std::move(why);
  return status;
}

size_t size_of(cudnnBackendAttributeType_t type) {
  if (type == CUDNN_TYPE_CHAR) return 1;
  return type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_VOID_PTR ? sizeof(int64_t) : sizeof(int);
}

// The real one takes other strides for a filter, and then plans as if they were these.
void check_channels_come_last(const Record& tensor) {
  const std::vector<int64_t> size = tensor.get(CUDNN_ATTR_TENSOR_DIMENSIONS);
  const int64_t row = size.at(3) * size[1];
  rule(
      tensor.get(CUDNN_ATTR_TENSOR_STRIDES) == std::vector<int64_t>{size[2] * row, 1, row, size[1]},
      "images are NHWC, and filters OHWI");
}

// Whether the attribute asks for no more than the double's loops do.
bool is_plain(const Record& record, Record::Name name) {
  switch (name) {
    case CUDNN_ATTR_CONVOLUTION_CONV_MODE:
      return record.get<cudnnConvolutionMode_t>(name)[0] == CUDNN_CROSS_CORRELATION;
    case CUDNN_ATTR_CONVOLUTION_DILATIONS:
      return record.get(name) == std::vector<int64_t>{1, 1};
    case CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA:
    case CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA:
    case CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA:
      return record.get<float>(name)[0] == 1;
    case CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA:
      return record.get<float>(name)[0] == 0 || record.get<float>(name)[0] == 1;
    case CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA:
    case CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA:
      return record.get<float>(name)[0] == 0;
    default:
      return true;
  }
}

void set_card_unless_given(const Record& record, Record::Name name) {
  if (!record.parts.contains(name)) set_card(record.real, name);
}

cudnnStatus_t finalize_plan(Record& plan) {
  const Record& engine_config = *plan.parts.at(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
  plan.uses_tensor_cores = has_note(engine_config.real, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
  plan.sums_in_any_order = has_note(engine_config.real, CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC);
  plan.engine = engine_number(engine_config.real);
  plan.graph = engine_config.graph;
  const Settings& settings = machine().settings;
  const int64_t earlier = plan.graph->plans_asked_for++;
  plan.ordinal = earlier;
  if (earlier < settings.refused_plans)
    return refuse(CUDNN_STATUS_NOT_SUPPORTED, "the plan is refused");
  plan.refuses_to_run = earlier - settings.refused_plans < settings.refused_runs;

  set_card_unless_given(plan, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP);
  const cudnnStatus_t status = TIC_REAL(cudnnBackendFinalize, plan.real);
  if (status == CUDNN_STATUS_SUCCESS) ++machine().plans;
  return status;
}

}  // namespace

size_t cudnnGetVersion() { return TIC_REAL(cudnnGetVersion); }
const char* cudnnGetErrorString(cudnnStatus_t status) {
  return TIC_REAL(cudnnGetErrorString, status);
}

void cudnnGetLastErrorString(char* message, size_t most) {
  if (own_last_error.empty()) return TIC_REAL(cudnnGetLastErrorString, message, most);
  message[std::exchange(own_last_error, "").copy(message, most - 1)] = '\0';
}

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = create_handle<cudnnContext>();
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  destroy_handle(handle);
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  const HandleCall call(*handle);
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type,
                                           cudnnBackendDescriptor_t* descriptor) {
  const Lock held = lock();
  const cudnnStatus_t status = TIC_REAL(cudnnBackendCreateDescriptor, type, descriptor);
  if (status == CUDNN_STATUS_SUCCESS) {
    records()[*descriptor] = std::make_shared<Record>(Record{type, *descriptor});
  }
  return status;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  const Lock held = lock();
  records().erase(descriptor);
  return TIC_REAL(cudnnBackendDestroyDescriptor, descriptor);
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor, Record::Name name,
                                       cudnnBackendAttributeType_t type, int64_t count,
                                       const void* values) {
  const Lock held = lock();
  Record& record = *record_of(descriptor);
  if (type == CUDNN_TYPE_HANDLE) {
    const HandleCall call(**static_cast<const cudnnHandle_t*>(values));
    record.gpu = current_gpu();
    return CUDNN_STATUS_SUCCESS;
  }
  if (type == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
    record.parts[name] = record_of(*static_cast<const cudnnBackendDescriptor_t*>(values));
  } else {
    const auto* bytes = static_cast<const std::byte*>(values);
    record.values[name].assign(bytes, bytes + count * size_of(type));
    rule(is_plain(record, name), "a convolution is a plain cross-correlation");
  }
  return TIC_REAL(cudnnBackendSetAttribute, descriptor, name, type, count, values);
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  const Lock held = lock();
  Record& record = *record_of(descriptor);
  if (record.type == CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR) return finalize_plan(record);
  if (record.type == CUDNN_BACKEND_TENSOR_DESCRIPTOR) check_channels_come_last(record);
  if (record.type == CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
    set_card_unless_given(record, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
  return TIC_REAL(cudnnBackendFinalize, descriptor);
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor, Record::Name name,
                                       cudnnBackendAttributeType_t type, int64_t max_count,
                                       int64_t* count, void* values) {
  const Lock held = lock();
  const Record& record = *record_of(descriptor);
  if (name == CUDNN_ATTR_ENGINEHEUR_RESULTS) {
    for (const auto config : std::span(static_cast<cudnnBackendDescriptor_t*>(values), max_count)) {
      record_of(config)->graph = record.parts.at(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
    }
  }
  return TIC_REAL(cudnnBackendGetAttribute, descriptor, name, type, max_count, count, values);
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan_descriptor,
                                  cudnnBackendDescriptor_t variant_pack) {
  const HandleCall call(*handle);
  const Record& plan = *record_of(plan_descriptor);
  rule(plan.gpu == handle->gpu && plan.graph->gpu == handle->gpu,
       "a plan runs on the device it was made for");
  if (plan.refuses_to_run) return refuse(CUDNN_STATUS_NOT_SUPPORTED_SHAPE, "the plan does not run");
  if (status_of(handle->gpu) != cudaSuccess)
    return refuse(CUDNN_STATUS_EXECUTION_FAILED_CUDART, "the device is lost");
  execute(plan, *record_of(variant_pack), handle->stream);
  return CUDNN_STATUS_SUCCESS;
}
