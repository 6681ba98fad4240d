#pragma once

#include <functional>
#include <memory>

#include "runtime/device.h"

namespace tic {

// Copies a tensor from one device of a clone to another. Each end is called on its own device's
// thread, and takes effect in order with that device's kernels. Sends and receives must alternate.
class Route {
 public:
  virtual ~Route() = default;

  virtual void send(const Tensor& from) = 0;
  virtual void receive(const Tensor& to) = 0;
};

// Allocates the route's buffer. The devices must outlive the route.
using MakeRoute =
    std::function<std::unique_ptr<Route>(Device& from, Device& to, const TensorType& type)>;

// Through the host's memory, which works between any two devices.
std::unique_ptr<Route> make_host_route(Device& from, Device& to, const TensorType& type);

}  // namespace tic
