#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "graph/passes/place.h"
#include "runtime/clone_site.h"

namespace tic {

// As TensorFlow's Rendezvous: the threads of a split clone pass tensors through it. The sites must
// outlive it.
class Rendezvous {
 public:
  Rendezvous(const std::vector<CrossDeviceEdge>& edges, const std::vector<CloneSite>& sites);

  // Each edge is sent once and received once in a micro-batch. Only receiving blocks.
  void send(int clone, int edge, const Tensor& from);
  void receive(int clone, int edge, const Tensor& to);

  // Waits for the threads of all devices of all clones.
  void barrier();

  // Makes every wait fail, now and later.
  void abort();

 private:
  struct Channel {
    std::unique_ptr<Route> route;
    bool is_sent = false;
  };

  void wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_done);

  std::vector<std::vector<Channel>> channels_;  // By clone and edge.
  int64_t threads_;
  int64_t arrivals_ = 0;
  bool is_aborted_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace tic
