#include "distributed/collectives.h"

#include <cstring>

namespace tic {

void broadcast_from_chief(const Cluster& cluster, std::vector<std::string>& texts) {
  std::string joined;
  std::vector<size_t> lengths;
  for (const std::string& text : texts) {
    joined += text;
    lengths.push_back(text.size());
  }
  broadcast_from_chief(cluster, joined);
  broadcast_from_chief(cluster, lengths);

  texts.clear();
  size_t start = 0;
  for (const size_t length : lengths) {
    texts.push_back(joined.substr(start, length));
    start += length;
  }
}

std::vector<double> all_reduce_sum(const Cluster& cluster, const std::vector<double>& terms) {
  const size_t bytes = terms.size() * sizeof(double);
  std::vector<double> sums(terms.size());
  std::vector<double> theirs(terms.size());
  for (const std::string& text :
       cluster.all_gather({reinterpret_cast<const char*>(terms.data()), bytes})) {
    ensure(text.size() == bytes, "all workers bring as many terms");
    std::memcpy(theirs.data(), text.data(), bytes);
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += theirs[i];
  }
  return sums;
}

bool is_true_on_any_worker(const Cluster& cluster, bool own) {
  return all_reduce_sum(cluster, {own ? 1.0 : 0.0}).front() > 0;
}

}  // namespace tic
