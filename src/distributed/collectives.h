#pragma once

#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "distributed/cluster.h"

// Collectives on plain values, strings and vectors. A broadcast replaces each worker's value by the
// chief's. All workers must make the same calls.
namespace tic {

template <typename T>
concept Plain = std::is_trivially_copyable_v<T>;

template <Plain T>
void broadcast_from_chief(const Cluster& cluster, T& value) {
  cluster.broadcast(std::as_writable_bytes(std::span(&value, 1)));
}

// A string or a vector.
template <typename Sequence>
  requires(!Plain<Sequence> && Plain<typename Sequence::value_type>)
void broadcast_from_chief(const Cluster& cluster, Sequence& values) {
  size_t size = values.size();
  broadcast_from_chief(cluster, size);
  values.resize(size);
  cluster.broadcast(std::as_writable_bytes(std::span(values)));
}

void broadcast_from_chief(const Cluster& cluster, std::vector<std::string>& texts);

// Adds in rank order, so every worker gets the same bits.
std::vector<double> all_reduce_sum(const Cluster& cluster, const std::vector<double>& terms);

bool is_true_on_any_worker(const Cluster& cluster, bool own);

// Every worker's values, in the order of their ranks.
template <Plain T>
std::vector<T> concatenate_over_workers(const Cluster& cluster, std::vector<T> own) {
  if (cluster.size() == 1) return own;
  std::vector<T> all;
  for (const std::string& bytes :
       cluster.all_gather({reinterpret_cast<const char*>(own.data()), own.size() * sizeof(T)})) {
    const size_t first = all.size();
    all.resize(first + bytes.size() / sizeof(T));
    bytes.copy(reinterpret_cast<char*>(all.data() + first), bytes.size());
  }
  return all;
}

}  // namespace tic
