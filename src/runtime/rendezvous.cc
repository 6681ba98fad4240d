#include "runtime/rendezvous.h"

#include "base/process/activity.h"

namespace tic {

Rendezvous::Rendezvous(const std::vector<CrossDeviceEdge>& edges,
                       const std::vector<CloneSite>& sites)
    : threads_(std::ssize(sites) * (1 + std::ssize(sites.front().others))) {
  for (const CloneSite& site : sites) {
    std::vector<Channel>& channels = channels_.emplace_back();
    for (const auto& [from, to, type] : edges) {
      channels.push_back({site.make_route(*site.part(from).device, *site.part(to).device, type)});
    }
  }
}

void Rendezvous::send(int clone, int edge, const Tensor& from) {
  const Activity activity("sending to another device");
  Channel& channel = channels_[clone][edge];
  channel.route->send(from);
  const std::scoped_lock lock(mutex_);
  channel.is_sent = true;
  changed_.notify_all();
}

void Rendezvous::receive(int clone, int edge, const Tensor& to) {
  const Activity activity("receiving from another device");
  Channel& channel = channels_[clone][edge];
  std::unique_lock lock(mutex_);
  wait(lock, [&] { return channel.is_sent; });
  channel.is_sent = false;
  lock.unlock();
  channel.route->receive(to);
}

void Rendezvous::barrier() {
  const Activity activity("waiting for the other devices");
  std::unique_lock lock(mutex_);
  const int64_t generation = arrivals_++ / threads_;
  changed_.notify_all();
  wait(lock, [&] { return arrivals_ / threads_ > generation; });
}

void Rendezvous::abort() {
  const std::scoped_lock lock(mutex_);
  is_aborted_ = true;
  changed_.notify_all();
}

void Rendezvous::wait(std::unique_lock<std::mutex>& lock, const std::function<bool()>& is_done) {
  changed_.wait(lock, [&] { return is_aborted_ || is_done(); });
  if (is_aborted_) fail("stopped, because another device failed");
}

}  // namespace tic
