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
#include "base/process/watchdog_pause.h"
#include "base/stopwatch.h"
#include "distributed/heartbeat.h"

namespace tic {
namespace {

using Seconds = std::chrono::duration<double>;

// Starting a program on many machines can take longer than a short stall timeout.
constexpr double kMinJoinTimeoutSecs = 60;
// Time for worker 0 to log another worker's error, and then for the launcher to end the job.
constexpr double kGraceSecs = 5;

// MPI's own waits spin, and would take a core from the kernels. So this thread polls: often, with
// backoff, while another thread waits; seldom while kernels run; and rarely when idle.
constexpr double kMinSleepSecs = 20e-6;
constexpr double kSleepShareOfWait = 0.05;
constexpr double kBusySleepSecs = 1e-3;
constexpr double kIdleSleepSecs = 0.05;
constexpr int kPollsAtATime = 8;  // Each MPI_Test moves only a few fragments.

// A message's first character. kFailed is followed by a one-digit exit status and the error text.
constexpr char kWorking = 'w';
constexpr char kBlocked = 'h';
constexpr char kFailed = 'f';

// MPI's own threads inherit this mask, so signals go to the thread that handles them.
void block_signals() {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGPIPE}) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
}

[[noreturn]] void log_and_end_job(Transport& transport, const Error& error) {
  const int status = static_cast<int>(error.status());
  // Exit even if writing the log or MPI_Abort hangs.
  std::thread([status] {
    std::this_thread::sleep_for(Seconds(kGraceSecs));
    std::_Exit(status);
  }).detach();
  sign_log({});
  write_log(LogLevel::kError, error.what());
  transport.end_job(status);
  std::_Exit(status);
}

}  // namespace

// The thread's progress loop.
class MpiThread::Loop {
 public:
  Loop(MpiThread& mpi_thread, Transport& transport)
      : mpi_thread_(mpi_thread),
        transport_(transport),
        heartbeat_(transport.hosts(), mpi_thread.rank_, mpi_thread.timeout_secs_) {}

  void run(const std::stop_token& stop) {
    try {
      while (!stop.stop_requested()) {
        while (progress_collective()) since_progress_.restart();
        if (since_receive_.seconds() >= idle_sleep_secs()) exchange_heartbeats();
        report_own_failure();
        sleep(stop);
      }
    } catch (const Error& error) {
      log_and_end_job(transport_, error_of_worker(mpi_thread_.rank_, error.status(), error.what()));
    }
  }

 private:
  bool progress_collective() {
    std::unique_lock lock(mpi_thread_.mutex_);
    if (mpi_thread_.queue_.empty()) return false;
    const Collective& collective = mpi_thread_.queue_.front();
    lock.unlock();
    if (!in_flight_) in_flight_ = collective(transport_);
    for (int polls = 1; !in_flight_(); ++polls) {
      if (polls == kPollsAtATime) return false;
    }
    in_flight_ = nullptr;
    lock.lock();
    mpi_thread_.queue_.pop_front();
    ++mpi_thread_.finished_;
    mpi_thread_.has_finished_.notify_all();
    return true;
  }

  void exchange_heartbeats() {
    heartbeat_.advance(since_receive_.seconds());
    since_receive_.restart();
    while (const std::optional<Transport::Message> message = transport_.receive()) handle(*message);
    if (const std::optional<std::string> failure = heartbeat_.failure()) {
      log_and_end_job(transport_, Error(ExitStatus::kStalled, *failure));
    }
    if (since_beat_.seconds() >= heartbeat_.beat_interval_secs()) send_heartbeat();
  }

  void handle(const Transport::Message& message) {
    if (message.text.front() != kFailed)
      return heartbeat_.on_beat(message.sender, message.text.front() == kBlocked);
    const auto status = static_cast<ExitStatus>(message.text[1] - '0');
    log_and_end_job(transport_, error_of_worker(message.sender, status, message.text.substr(2)));
  }

  void send_heartbeat() {
    const bool is_blocked = is_awaited() && since_progress_.seconds() >= since_beat_.seconds();
    since_beat_.restart();
    heartbeat_.on_beat(mpi_thread_.rank_, is_blocked);
    for (const int peer : heartbeat_.peers()) {
      transport_.send(peer, {is_blocked ? kBlocked : kWorking});
    }
  }

  void report_own_failure() {
    std::unique_lock lock(mpi_thread_.mutex_);
    if (!mpi_thread_.own_failure_) return;
    const Error& error = *mpi_thread_.own_failure_;
    lock.unlock();
    if (mpi_thread_.rank_ == 0 || (since_failed_ && since_failed_->seconds() >= kGraceSecs)) {
      log_and_end_job(transport_, error_of_worker(mpi_thread_.rank_, error.status(), error.what()));
    }
    if (since_failed_) return;
    since_failed_.emplace();
    transport_.send(0,
                    fmt::format("{}{}{}", kFailed, static_cast<int>(error.status()), error.what()));
  }

  void sleep(const std::stop_token& stop) {
    double seconds = in_flight_ ? kBusySleepSecs : idle_sleep_secs();
    if (is_awaited()) {
      seconds =
          std::clamp(kSleepShareOfWait * since_progress_.seconds(), kMinSleepSecs, kBusySleepSecs);
    }
    std::unique_lock lock(mpi_thread_.mutex_);
    const auto take_wake_up = [&] { return std::exchange(mpi_thread_.wake_up_, false); };
    if (mpi_thread_.has_work_.wait_for(lock, stop, Seconds(seconds), take_wake_up)) {
      since_progress_.restart();
    }
  }

  bool is_awaited() const {
    const std::scoped_lock lock(mpi_thread_.mutex_);
    return mpi_thread_.awaited_ > mpi_thread_.finished_;
  }

  double idle_sleep_secs() const {
    return std::min(kIdleSleepSecs, heartbeat_.beat_interval_secs());
  }

  Error error_of_worker(int rank, ExitStatus status, std::string_view message) const {
    return {status, fmt::format("{}: {}", worker_name(transport_.hosts(), rank), message)};
  }

  MpiThread& mpi_thread_;
  Transport& transport_;
  Heartbeat heartbeat_;
  Transport::Request in_flight_;
  Stopwatch since_progress_;  // Since a collective was posted, awaited or finished.
  Stopwatch since_receive_;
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
        Loop(*this, *transport).run(stop);
        transport->finalize();
      });

  const Watchdog watchdog(std::max(timeout_secs, kMinJoinTimeoutSecs));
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

MpiThread::Ticket MpiThread::post(Collective collective) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back(std::move(collective));
  wake_up_ = true;
  has_work_.notify_one();
  return finished_ + std::ssize(queue_);
}

// The watchdog is paused: a stuck worker reports its own stall, and must be the first to do so.
void MpiThread::wait(Ticket ticket) {
  const WatchdogPause pause;
  const Activity activity("waiting for the other workers");
  std::unique_lock lock(mutex_);
  if (finished_ >= ticket) return;
  awaited_ = std::max(awaited_, ticket);
  wake_up_ = true;
  has_work_.notify_one();
  has_finished_.wait(lock, [&] { return finished_ >= ticket; });
}

void MpiThread::end_job(const Error& error) {
  std::unique_lock lock(mutex_);
  own_failure_ = error;
  wake_up_ = true;
  has_work_.notify_one();
  for (;;) has_finished_.wait(lock);
}

}  // namespace tic
