// Each worker of a job runs this, and it fails unless every collective gives the right values.

#include <chrono>
#include <thread>

#include "base/folders.h"
#include "base/log.h"
#include "base/process/thread_team.h"
#include "base/random.h"
#include "distributed/collectives.h"
#include "distributed/worker.h"
#include "distributed/worker_communicator.h"

namespace tic {
namespace {

constexpr int kClones = 2;
constexpr int kRounds = 12;

// Whole numbers, whose sums are exact in any order.
Tensor multiples(int64_t count, int factor) {
  const Tensor tensor = Tensor::zeros(floats({count}));
  for (int64_t i = 0; float& value : tensor.values<float>()) value = (i++ % 251 + 1) * factor;
  return tensor;
}

bool are_multiples(const Tensor& tensor, int factor) {
  const Tensor expected = multiples(tensor.type().elements(), factor);
  return std::ranges::equal(tensor.values<float>(), expected.values<float>());
}

void check_all_reduce_and_broadcast(Communicator& clone) {
  Random sizes(7);
  for (int round = 0; round < kRounds; ++round) {
    Tensors buckets(1 + sizes.below(4));
    for (Tensor& bucket : buckets) {
      bucket = multiples(1 + sizes.below(int64_t{2} << sizes.below(19)), clone.rank() + 1);
      clone.all_reduce(bucket);
    }
    clone.finish();
    for (const Tensor& bucket : buckets) {
      ensure(are_multiples(bucket, clone.size() * (clone.size() + 1) / 2), "a sum is right");
    }
    const Tensor sent = multiples(1 + sizes.below(100000), clone.rank() + 1);
    clone.broadcast(sent);
    ensure(are_multiples(sent, 1), "a broadcast is right");
  }
}

// The chief does not ask for the sum until the last worker has it.
void check_background_progress(const Cluster& cluster) {
  const auto clones = make_worker_communicators(cluster, 1);
  clones[0]->all_reduce(multiples(1 << 20, 1));
  while (cluster.is_chief() && !is_file("summed")) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  clones[0]->finish();
  if (cluster.rank() == cluster.size() - 1) write_file("summed", "");
}

void check_texts(const Cluster& cluster) {
  const auto text_of = [](int rank) { return std::string(rank * 3000, 'a' + rank); };
  const std::vector<std::string> all = cluster.all_gather(text_of(cluster.rank()));
  for (int rank = 0; rank < cluster.size(); ++rank) {
    ensure(all.at(rank) == text_of(rank), "each text is gathered whole");
  }
  ensure(cluster.all_gather("") == std::vector<std::string>(cluster.size()), "empty texts are too");

  const std::vector<std::string> chiefs = {"", "rose", std::string("a\0b", 3)};
  std::vector<std::string> own = cluster.is_chief() ? chiefs : all;
  broadcast_from_chief(cluster, own);
  ensure(own == chiefs, "the chief's texts replace a worker's own");
}

void check_all(const Cluster& cluster) {
  const auto clones = make_worker_communicators(cluster, kClones);
  ThreadTeam(kClones, [&] { clones[0]->abort(); }).run([&](int k) {
    ensure(clones[k]->rank() == cluster.rank() * kClones + k, "ranks count on across workers");
    check_all_reduce_and_broadcast(*clones[k]);
  });
  check_background_progress(cluster);
  check_texts(cluster);
  log_info("{} workers agree", cluster.size());
}

}  // namespace
}  // namespace tic

int main() { tic::run_as_worker(/*stall_timeout_secs=*/300, tic::check_all); }
