#include "distributed/agreement.h"

#include <algorithm>

#include "distributed/collectives.h"

namespace tic {

void require_agreement(const Cluster& cluster, const std::vector<std::string>& facts,
                       std::string_view cure) {
  std::vector<std::string> chiefs_facts = facts;
  broadcast_from_chief(cluster, chiefs_facts);
  const auto [own, chiefs] = std::ranges::mismatch(facts, chiefs_facts);
  if (own != facts.end() || chiefs != chiefs_facts.end()) {
    fail("it has {}, but {} has {}. {}", own != facts.end() ? *own : "nothing", cluster.name_of(0),
         chiefs != chiefs_facts.end() ? *chiefs : "nothing", cure);
  }
  cluster.barrier();
}

}  // namespace tic
