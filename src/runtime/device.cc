#include "runtime/device.h"

namespace tic {

Tensor copy_to(Device& device, const Tensor& on_host) {
  Tensor on_device(on_host.type(), device.allocate(on_host.type().bytes()));
  device.upload(on_host, on_device);
  return on_device;
}

Tensor copy_from(Device& device, const Tensor& on_device) {
  Tensor on_host(on_device.type(), allocate_on_host(on_device.type().bytes()));
  device.download(on_device, on_host);
  return on_host;
}

}  // namespace tic
