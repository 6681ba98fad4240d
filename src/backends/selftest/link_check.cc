#include "backends/selftest/link_check.h"

#include <functional>

#include "base/process/thread_team.h"
#include "base/stopwatch.h"
#include "base/text.h"

namespace tic {
namespace {

// NCCL sends small and large messages in different ways, and either can be the one that is broken.
constexpr int64_t kFew = 7;
constexpr int64_t kMany = 4 << 20;

// Whole numbers, whose sums are exact in any order. The prime keeps a shifted piece from matching.
float pattern(int64_t index, int factor) { return static_cast<float>((index % 251 + 1) * factor); }

// It stays small, so that the sums of thousands of ranks are exact too.
int factor_of(int rank) { return rank % 16 + 1; }

struct Collective {
  const char* name;
  void (Communicator::*call)(const Tensor&);
  int expected_factor;
};

// Returns the seconds that it took.
double check_collective(const CloneSite& site, const Tensor& tensor, const Collective& collective) {
  const Tensor on_host = Tensor::zeros(tensor.type());
  const std::span<float> values = on_host.values<float>();
  const int factor = factor_of(site.communicator->rank());
  for (size_t i = 0; i < values.size(); ++i) values[i] = pattern(i, factor);
  site.device->upload(on_host, tensor);

  const auto wait_for_device = [&] { copy_from(*site.device, tensor.view(0, floats({}))); };
  wait_for_device();
  const Stopwatch time;
  std::invoke(collective.call, *site.communicator, tensor);
  site.communicator->finish();
  wait_for_device();
  const double seconds = time.seconds();

  site.device->download(tensor, on_host);
  for (size_t i = 0; i < values.size(); ++i) {
    const float expected = pattern(i, collective.expected_factor);
    if (values[i] == expected) continue;
    fail("{} got a wrong {}: value {} of {} is {}, not {}", site.device->description(),
         collective.name, with_commas(i), with_commas(values.size()), values[i], expected);
  }
  return seconds;
}

}  // namespace

double check_links(const std::vector<CloneSite>& sites) {
  // Allocated first and freed last: either can hang while a collective is in flight.
  Tensors buffers;
  for (const CloneSite& site : sites) {
    site.device->make_current();
    buffers.emplace_back(floats({kMany}), site.device->allocate(floats({kMany}).bytes()));
  }

  const int size = static_cast<int>(sites.size());
  Collective all_reduce{"sum", &Communicator::all_reduce, 0};
  for (int rank = 0; rank < sites[0].communicator->size(); ++rank) {
    all_reduce.expected_factor += factor_of(rank);
  }
  const Collective broadcast{"broadcast", &Communicator::broadcast, 1};
  std::vector<double> seconds(size);
  ThreadTeam team(size, [&] { sites[0].communicator->abort(); });
  team.run([&](int k) {
    sites[k].device->make_current();
    check_collective(sites[k], buffers[k].view(0, floats({kFew})), all_reduce);
    // The first of its size also makes connections.
    check_collective(sites[k], buffers[k], all_reduce);
    check_collective(sites[k], buffers[k], broadcast);
    seconds[k] = check_collective(sites[k], buffers[k], all_reduce);
  });
  // The last to arrive waited for nobody.
  return buffers[0].type().bytes() / std::ranges::min(seconds);
}

}  // namespace tic
