#include "distributed/cluster.h"

#include <algorithm>
#include <map>

#include "distributed/heartbeat.h"
#include "distributed/mpi_thread.h"

namespace tic {

Cluster::Cluster(MpiThread& mpi_thread, int rank)
    : mpi_thread_(&mpi_thread), rank_(rank), hosts_(mpi_thread.hosts()) {}

std::string Cluster::name_of(int rank) const { return worker_name(hosts_, rank); }

std::vector<int> Cluster::ranks_on_this_host() const {
  std::vector<int> ranks;
  for (int rank = 0; rank < size(); ++rank) {
    if (hosts_[rank] == hosts_[rank_]) ranks.push_back(rank);
  }
  return ranks;
}

int Cluster::max_ranks_per_host() const {
  std::map<std::string_view, int> counts;
  int max_count = 0;
  for (const std::string& host : hosts_) max_count = std::max(max_count, ++counts[host]);
  return max_count;
}

int64_t Cluster::start_all_reduce(const Tensor& input, const Tensor& output) const {
  ensure(input.type() == output.type(), "an all-reduce keeps the type");
  if (mpi_thread_ == nullptr) {
    std::ranges::copy(input.values<float>(), output.values<float>().begin());
    return 0;
  }
  return mpi_thread_->post([input, output](Transport& transport) {
    return transport.start_all_reduce(input.values<float>(), output.values<float>());
  });
}

void Cluster::wait(int64_t ticket) const {
  if (mpi_thread_ != nullptr) mpi_thread_->wait(ticket);
}

void Cluster::broadcast(std::span<std::byte> bytes) const {
  if (mpi_thread_ == nullptr) return;
  mpi_thread_->wait(
      mpi_thread_->post([&](Transport& transport) { return transport.start_broadcast(bytes); }));
}

std::vector<std::string> Cluster::all_gather(std::string_view own) const {
  const size_t own_length = own.size();
  std::vector<size_t> lengths(size());
  all_gather_bytes(std::as_bytes(std::span(&own_length, 1)),
                   std::as_writable_bytes(std::span(lengths)));

  std::string padded(own);
  padded.resize(std::ranges::max(lengths));
  std::string all(padded.size() * size(), ' ');
  all_gather_bytes(std::as_bytes(std::span(padded)), std::as_writable_bytes(std::span(all)));

  std::vector<std::string> texts;
  texts.reserve(size());
  for (int rank = 0; rank < size(); ++rank) {
    texts.push_back(all.substr(rank * padded.size(), lengths[rank]));
  }
  return texts;
}

void Cluster::barrier() const {
  wait(start_all_reduce(Tensor::scalar(0.0F), Tensor::scalar(0.0F)));
}

// The failing worker never reaches the barrier.
void Cluster::await_end() const {
  barrier();
  fail("internal error: a worker that was to fail has gone on");
}

void Cluster::all_gather_bytes(std::span<const std::byte> own, std::span<std::byte> all) const {
  if (mpi_thread_ == nullptr) {
    std::ranges::copy(own, all.begin());
    return;
  }
  mpi_thread_->wait(mpi_thread_->post(
      [&](Transport& transport) { return transport.start_all_gather(own, all); }));
}

}  // namespace tic
