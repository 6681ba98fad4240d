#include "backends/cuda/descriptor.h"

#include <algorithm>

namespace tic::cuda {

Descriptor::Descriptor(cudnnBackendDescriptorType_t type) : state_(std::make_shared<State>()) {
  check(cudnnBackendCreateDescriptor(type, &state_->handle));
}

Descriptor& Descriptor::set(Name name, const Descriptor& other) {
  check(cudnnBackendSetAttribute(handle(), name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                                 static_cast<const void*>(&other.state_->handle)));
  state_->referred.push_back(other.state_);
  return *this;
}

Descriptor& Descriptor::finalize() {
  check(cudnnBackendFinalize(handle()));
  return *this;
}

std::vector<Descriptor> Descriptor::get_all(Name name, cudnnBackendDescriptorType_t type) const {
  return get_first(name, type, read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, nullptr));
}

Descriptor Descriptor::get_one(Name name, cudnnBackendDescriptorType_t type) const {
  return get_first(name, type, 1).at(0);
}

int64_t Descriptor::read(Name name, cudnnBackendAttributeType_t type, int64_t max_count,
                         void* values) const {
  int64_t count = 0;
  check(cudnnBackendGetAttribute(handle(), name, type, max_count, &count, values));
  return count;
}

// cuDNN fills descriptors that the caller has made.
std::vector<Descriptor> Descriptor::get_first(Name name, cudnnBackendDescriptorType_t type,
                                              int64_t count) const {
  if (count == 0) return {};
  std::vector<Descriptor> found;
  std::vector<cudnnBackendDescriptor_t> handles;
  for (int64_t k = 0; k < count; ++k) {
    handles.push_back(found.emplace_back(type).handle());
    found.back().state_->referred.push_back(state_);
  }
  const int64_t filled =
      read(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, count, static_cast<void*>(handles.data()));
  found.erase(found.begin() + std::min(filled, count), found.end());
  return found;
}

}  // namespace tic::cuda
