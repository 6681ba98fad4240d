#include "distributed/mpi_thread.h"

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <utility>

#include "base/log.h"
#include "base/log_signature.h"
#include "base/process/activity.h"
#include "base/process/watchdog.h"
#include "base/stopwatch.h"
#include "distributed/heartbeat.h"

namespace tic {
namespace {

using Seconds = std::chrono::duration<double>;

// Machines take their time to start a program, however short the stall timeout is.
constexpr double kLeastSecsToJoin = 60;
// For worker 0 to log another's error, and then for the launcher to act.
constexpr double kSecsOfGrace = 5;

// MPI's own waits spin, and would take a core from the kernels. So this polls: often while a thread
// waits, though ever less so; seldom beside the kernels; and hardly at all with nothing to carry.
constexpr double kShortestNapSecs = 20e-6;
constexpr double kNapShareOfWait = 0.05;
constexpr double kBusyNapSecs = 1e-3;
constexpr double kIdleNapSecs = 0.05;
constexpr int kPollsAtATime = 8;  // Each moves only a few fragments.

// A note's first letter. An error's is followed by a digit, its exit status, and by its message.
constexpr char kWorking = 'w';
constexpr char kHeldUp = 'h';
constexpr char kFailed = 'f';

// The threads that MPI starts inherit this, and so leave signals to the one that waits for them.
void block_signals() {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGPIPE}) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

[[noreturn]] void log_and_end_job(Transport& transport, const Error& error) {
  const int status = static_cast<int>(error.status());
  // The log or the launcher may be beyond reach.
  std::thread([status] {
    std::this_thread::sleep_for(Seconds(kSecsOfGrace));
    std::_Exit(status);
  }).detach();
  sign_log({});
  write_log(LogLevel::kError, error.what());
  transport.end_job(status);
  std::_Exit(status);
}

}  // namespace

// What the thread does, over and over.
class MpiThread::Round {
 public:
  Round(MpiThread& courier, Transport& transport)
      : mpi_thread_(courier),
        transport_(transport),
        heartbeat_(transport.hosts(), courier.rank_, courier.timeout_secs_) {}

  void repeat(const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) {
        while (finish_exchange()) since_news_.restart();
        if (since_listened_.seconds() >= idle_nap_secs()) listen_and_beat();
        pass_on_failure();
        nap(stop);
      }
    } catch (const Error& error) {
      log_and_end_job(transport_, signed_by(mpi_thread_.rank_, error.status(), error.what()));
    }
  }

 private:
  bool finish_exchange() {
    std::unique_lock lock(mpi_thread_.mutex_);
    if (mpi_thread_.queue_.empty()) return false;
    const Exchange& exchange = mpi_thread_.queue_.front();
    lock.unlock();
    if (!under_way_) under_way_ = exchange(transport_);
    for (int polls = 1; !under_way_(); ++polls) {
      if (polls == kPollsAtATime) return false;
    }
    under_way_ = nullptr;
    lock.lock();
    mpi_thread_.queue_.pop_front();
    ++mpi_thread_.finished_;
    mpi_thread_.has_finished_.notify_all();
    return true;
  }

  void listen_and_beat() {
    heartbeat_.pass(since_listened_.seconds());
    since_listened_.restart();
    while (const std::optional<Transport::Note> note = transport_.receive()) read(*note);
    if (const std::optional<std::string> trouble = heartbeat_.trouble()) {
      log_and_end_job(transport_, Error(ExitStatus::kStalled, *trouble));
    }
    if (since_beat_.seconds() >= heartbeat_.secs_between_beats()) beat();
  }

  void read(const Transport::Note& note) {
    if (note.text.front() != kFailed)
      return heartbeat_.hear(note.sender, note.text.front() == kHeldUp);
    const auto status = static_cast<ExitStatus>(note.text[1] - '0');
    log_and_end_job(transport_, signed_by(note.sender, status, note.text.substr(2)));
  }

  void beat() {
    const bool is_held_up = is_awaited() && since_news_.seconds() >= since_beat_.seconds();
    since_beat_.restart();
    heartbeat_.hear(mpi_thread_.rank_, is_held_up);
    for (const int partner : heartbeat_.partners()) {
      transport_.send(partner, {is_held_up ? kHeldUp : kWorking});
    }
  }

  void pass_on_failure() {
    std::unique_lock lock(mpi_thread_.mutex_);
    if (!mpi_thread_.own_failure_) return;
    const Error& error = *mpi_thread_.own_failure_;
    lock.unlock();
    if (mpi_thread_.rank_ == 0 || (since_failed_ && since_failed_->seconds() >= kSecsOfGrace)) {
      log_and_end_job(transport_, signed_by(mpi_thread_.rank_, error.status(), error.what()));
    }
    if (since_failed_) return;
    since_failed_.emplace();
    transport_.send(0,
                    fmt::format("{}{}{}", kFailed, static_cast<int>(error.status()), error.what()));
  }

  void nap(const std::stop_token& stop) {
    double seconds = under_way_ ? kBusyNapSecs : idle_nap_secs();
    if (is_awaited()) {
      seconds = std::clamp(kNapShareOfWait * since_news_.seconds(), kShortestNapSecs, kBusyNapSecs);
    }
    std::unique_lock lock(mpi_thread_.mutex_);
    const auto is_prodded = [&] { return std::exchange(mpi_thread_.is_prodded_, false); };
    if (mpi_thread_.has_work_.wait_for(lock, stop, Seconds(seconds), is_prodded)) {
      since_news_.restart();
    }
  }

  bool is_awaited() const {
    const std::scoped_lock lock(mpi_thread_.mutex_);
    return mpi_thread_.awaited_ > mpi_thread_.finished_;
  }

  double idle_nap_secs() const { return std::min(kIdleNapSecs, heartbeat_.secs_between_beats()); }

  Error signed_by(int rank, ExitStatus status, std::string_view message) const {
    return {status, fmt::format("{}: {}", worker_name(transport_.hosts(), rank), message)};
  }

  MpiThread& mpi_thread_;
  Transport& transport_;
  Heartbeat heartbeat_;
  Transport::Advance under_way_;
  Stopwatch since_news_;  // Since an exchange was posted, awaited or finished.
  Stopwatch since_listened_;
  Stopwatch since_beat_;
  std::optional<Stopwatch> since_failed_;
};

MpiThread::MpiThread(const Launch& launch, double timeout_secs)
    : rank_(launch.rank), timeout_secs_(timeout_secs) {
  std::promise<std::vector<std::string>> joined;
  std::future<std::vector<std::string>> hosts = joined.get_future();
  thread_ =
      std::jthread([this, launch, joined = std::move(joined)](const std::stop_token& stop) mutable {
        block_signals();
        std::unique_ptr<Transport> transport;
        try {
          transport = open_mpi(launch);
        } catch (const Error&) {
          return joined.set_exception(std::current_exception());
        }
        joined.set_value(transport->hosts());
        Round(*this, *transport).repeat(stop);
        transport->leave();
      });

  const Watchdog watchdog(std::max(timeout_secs, kLeastSecsToJoin));
  const std::string others = fmt::format("the others of the {} workers to start", launch.workers);
  const Activity activity("waiting for", others);
  hosts_ = hosts.get();
}

MpiThread::~MpiThread() {
  const Watchdog watchdog(timeout_secs_);
  const Activity activity("waiting for the other workers to end");
  thread_.request_stop();
  thread_.join();
}

MpiThread::Ticket MpiThread::post(Exchange exchange) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back(std::move(exchange));
  is_prodded_ = true;
  has_work_.notify_one();
  return finished_ + std::ssize(queue_);
}

// A worker that is stuck reports that itself. Those that wait for it are not to speak first.
void MpiThread::wait(Ticket ticket) {
  const Watchdog::Pause pause;
  const Activity activity("waiting for the other workers");
  std::unique_lock lock(mutex_);
  if (finished_ >= ticket) return;
  awaited_ = std::max(awaited_, ticket);
  is_prodded_ = true;
  has_work_.notify_one();
  has_finished_.wait(lock, [&] { return finished_ >= ticket; });
}

void MpiThread::end_job(const Error& error) {
  std::unique_lock lock(mutex_);
  own_failure_ = error;
  is_prodded_ = true;
  has_work_.notify_one();
  for (;;) has_finished_.wait(lock);
}

}  // namespace tic
