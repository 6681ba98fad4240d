#include "backends/selftest/route_check.h"

#include <algorithm>
#include <numeric>

namespace tic {

void check_route(const MakeRoute& make_route, Device& from, Device& to) {
  for (const int64_t count : {7, 1 << 20}) {
    const Tensor sent = Tensor::zeros({DType::kInt32, {count}});
    std::iota(sent.values<int32_t>().begin(), sent.values<int32_t>().end(), 1);
    const Tensor source = copy_to(from, sent);
    const Tensor target(sent.type(), to.allocate(sent.type().bytes()));
    const std::unique_ptr<Route> route = make_route(from, to, sent.type());
    route->send(source);
    route->receive(target);
    if (!std::ranges::equal(copy_from(to, target).values<int32_t>(), sent.values<int32_t>())) {
      fail("{} got wrong values from {}", to.description(), from.description());
    }
  }
}

}  // namespace tic
