#include "runtime/route.h"

namespace tic {
namespace {

class HostRoute : public Route {
 public:
  HostRoute(Device& from, Device& to, const TensorType& type)
      : from_(from), to_(to), on_host_(Tensor::zeros(type)) {}

  void send(const Tensor& from) override { from_.download(from, on_host_); }
  void receive(const Tensor& to) override { to_.upload(on_host_, to); }

 private:
  Device& from_;
  Device& to_;
  Tensor on_host_;
};

}  // namespace

std::unique_ptr<Route> make_host_route(Device& from, Device& to, const TensorType& type) {
  return std::make_unique<HostRoute>(from, to, type);
}

}  // namespace tic
