#include <mpi.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <list>
#include <utility>

#include "base/error.h"
#include "distributed/transport.h"

namespace tic {
namespace {

constexpr int kMessageTag = 1;

void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail("MPI says: {}. Check the network between the workers", text.data());
}

int as_count(size_t size) {
  if (size > INT_MAX) fail("MPI cannot send {} values at once. Choose a smaller model", size);
  return static_cast<int>(size);
}

bool is_done(MPI_Request& request) {
  int done = 0;
  check(MPI_Test(&request, &done, MPI_STATUS_IGNORE));
  return done != 0;
}

Transport::Request as_request(MPI_Request request) {
  return [request]() mutable { return is_done(request); };
}

std::vector<std::string> gather_hosts(int workers) {
  using Name = std::array<char, HOST_NAME_MAX + 1>;
  Name own{};
  gethostname(own.data(), own.size() - 1);
  std::vector<Name> all(workers);
  check(MPI_Allgather(&own, sizeof(Name), MPI_CHAR, all.data(), sizeof(Name), MPI_CHAR,
                      MPI_COMM_WORLD));
  std::vector<std::string> hosts;
  hosts.reserve(workers);
  for (const Name& name : all) hosts.emplace_back(name.data());
  return hosts;
}

class MpiTransport : public Transport {
 public:
  explicit MpiTransport(int workers) : hosts_(gather_hosts(workers)) {}

  const std::vector<std::string>& hosts() const override { return hosts_; }

  // Not in place: with MPI_IN_PLACE, Open MPI uses a tree instead of a ring all-reduce.
  Request start_all_reduce(std::span<const float> input, std::span<float> output) override {
    MPI_Request request{};
    check(MPI_Iallreduce(input.data(), output.data(), as_count(input.size()), MPI_FLOAT, MPI_SUM,
                         MPI_COMM_WORLD, &request));
    return as_request(request);
  }

  Request start_broadcast(std::span<std::byte> bytes) override {
    MPI_Request request{};
    check(MPI_Ibcast(bytes.data(), as_count(bytes.size()), MPI_BYTE, /*root=*/0, MPI_COMM_WORLD,
                     &request));
    return as_request(request);
  }

  Request start_all_gather(std::span<const std::byte> own, std::span<std::byte> all) override {
    MPI_Request request{};
    const int count = as_count(own.size());
    check(MPI_Iallgather(own.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, MPI_COMM_WORLD,
                         &request));
    return as_request(request);
  }

  void send(int rank, std::string text) override {
    pending_sends_.remove_if([](Outgoing& message) { return is_done(message.request); });
    Outgoing& message = pending_sends_.emplace_back(Outgoing{std::move(text)});
    check(MPI_Isend(message.text.data(), as_count(message.text.size()), MPI_CHAR, rank, kMessageTag,
                    MPI_COMM_WORLD, &message.request));
  }

  std::optional<Message> receive() override {
    if (!incoming_) start_receiving();
    if (!incoming_ || !is_done(incoming_request_)) return std::nullopt;
    return std::exchange(incoming_, std::nullopt);
  }

  void finalize() override { check(MPI_Finalize()); }
  void end_job(int exit_status) override { MPI_Abort(MPI_COMM_WORLD, exit_status); }

 private:
  struct Outgoing {
    std::string text;
    MPI_Request request{};
  };

  void start_receiving() {
    int has_arrived = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, kMessageTag, MPI_COMM_WORLD, &has_arrived, &status));
    if (has_arrived == 0) return;
    int length = 0;
    check(MPI_Get_count(&status, MPI_CHAR, &length));
    incoming_ = {status.MPI_SOURCE, std::string(length, ' ')};
    check(MPI_Irecv(incoming_->text.data(), length, MPI_CHAR, status.MPI_SOURCE, kMessageTag,
                    MPI_COMM_WORLD, &incoming_request_));
  }

  std::vector<std::string> hosts_;
  std::list<Outgoing> pending_sends_;  // A list, since MPI keeps their addresses.
  std::optional<Message> incoming_;
  MPI_Request incoming_request_{};
};

}  // namespace

std::unique_ptr<Transport> open_mpi(const Launch& launch) {
  int granted = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted));
  check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN));
  int workers = 0;
  int rank = 0;
  check(MPI_Comm_size(MPI_COMM_WORLD, &workers));
  check(MPI_Comm_rank(MPI_COMM_WORLD, &rank));
  if (workers != launch.workers || rank != launch.rank) {
    fail(
        "{} started this as worker {} of {}, but MPI has it as {} of {}, so the workers would be "
        "separate jobs. Use the mpirun of the MPI that this was built with, or srun --mpi=pmix",
        launch.launcher, launch.rank, launch.workers, rank, workers);
  }
  return std::make_unique<MpiTransport>(workers);
}

}  // namespace tic
