#include "backends/cuda/nccl_group.h"

#include <algorithm>
#include <thread>

#include "backends/cuda/errors.h"
#include "base/error.h"
#include "base/process/thread_team.h"
#include "base/text.h"
#include "runtime/failure.h"

namespace tic::cuda {
namespace {

// Loading a kernel at its first launch, and instantiating a graph, can block on the GPU with no
// timeout. So the host waits for each of the first collectives, which cover the link check, loading
// the variables and two steps.
constexpr int64_t kCollectivesToAwait = 24;

ncclResult_t unless_failed(ncclResult_t status) {
  if (status == ncclSuccess || status == ncclInProgress) return status;
  std::string detail = ncclGetLastError(nullptr);
  std::ranges::replace(detail, '\n', ' ');
  throw LibraryError(fmt::format("NCCL says: {}{}", ncclGetErrorString(status),
                                 detail.empty() ? "" : " (" + detail + ")"));
}

bool is_pending(cudaEvent_t event) { return cudaEventQuery(event) != cudaSuccess; }

}  // namespace

NcclGroup::NcclGroup(const std::vector<std::shared_ptr<WatchedStream>>& streams)
    : ranks_(streams.size()) {
  for (int k = 0; k < size(); ++k) {
    ranks_[k].stream = streams[k];
    ranks_[k].side_stream = streams[k]->new_side_stream();
    for (cudaEvent_t& arrival : ranks_[k].arrivals) arrival = streams[k]->new_event();
    ranks_[k].done = streams[k]->new_event();
  }
}

// Aborting also frees, and ends any collective that is stuck. One rank's abort can wait for the
// others', or for a GPU that is gone, so each gets a thread that is detached.
NcclGroup::~NcclGroup() {
  constexpr double kTimeoutSecs = 10;
  const auto remaining = std::make_shared<std::atomic<int>>(0);
  for (const Rank& rank : ranks_) {
    if (rank.comm == nullptr) continue;
    ++*remaining;
    std::thread([remaining, gpu = rank.stream->gpu(), comm = rank.comm] {
      cudaSetDevice(gpu);
      ncclCommAbort(comm);
      --*remaining;
    }).detach();
  }
  std::ignore = poll(kTimeoutSecs, [&] { return *remaining == 0; });
}

std::string NcclGroup::new_id() {
  ncclUniqueId id;
  try {
    unless_failed(ncclGetUniqueId(&id));
  } catch (const LibraryError& error) {
    fail("{}", error.what());
  }
  return {id.internal, sizeof(id.internal)};
}

void NcclGroup::connect(const LinkPlace& place) {
  constexpr const char* kName = "starting NCCL";
  ncclUniqueId id{};
  place.id.copy(id.internal, sizeof(id.internal));
  ThreadTeam(size(), [this] { abort(); }).run([&](int k) {
    Rank& rank = ranks_[k];
    rank.stream->attempt(kName, [&] {
      ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
      config.blocking = 0;
      await_call(rank, kName,
                 ncclCommInitRankConfig(&rank.comm, place.workers * size(), id,
                                        place.worker * size() + k, &config));
    });
  });
}

// A collective spins on its GPU until every rank has launched it, and a call that allocates, as any
// kernel's first launch may, can wait for all GPUs. So the launch lies between two host barriers,
// where threads do nothing else.
void NcclGroup::submit(int rank_index, const char* name, const Collective& collective) {
  Rank& rank = ranks_[rank_index];
  WatchedStream& stream = *rank.stream;
  barrier(rank, name);
  cudaEvent_t arrival = rank.arrivals[rank.collectives++ % kEventRingSize];
  stream.record(arrival);
  stream.stream_wait_event(arrival, rank.side_stream);
  stream.submit(name, [&] { await_call(rank, name, collective(rank.comm, rank.side_stream)); });
  stream.record(rank.done, rank.side_stream);
  barrier(rank, name);
  if (rank.collectives <= kCollectivesToAwait) stream.synchronize(rank.done);
}

void NcclGroup::finish(int rank) {
  const WatchedStream& stream = *ranks_[rank].stream;
  stream.stream_wait_event(ranks_[rank].done, stream.handle());
}

void NcclGroup::check(int gpu) const {
  state_of(*std::ranges::find(ranks_, gpu, [](const Rank& rank) { return rank.stream->gpu(); }));
}

void NcclGroup::check_all() const {
  for (const Rank& rank : ranks_) {
    const cudaError_t status = cudaEventQuery(rank.done);
    if (status == cudaSuccess || status == cudaErrorNotReady) continue;
    throw DeviceFailure(ExitStatus::kFailed, fmt::format("{} failed in its step: {}",
                                                         rank.stream->gpu_name(), reason(status)));
  }
}

// GPUs that wait in a collective have passed one more arrival than those that they wait for.
std::string NcclGroup::describe_stall() const {
  const auto backlog = [](const Rank& rank) {
    return std::ranges::count_if(rank.arrivals, is_pending);
  };
  const auto [first, last] = std::ranges::minmax_element(ranks_, {}, backlog);
  if (const auto longest = backlog(*last); backlog(*first) < longest) {
    return names_of([&](const Rank& rank) { return backlog(rank) == longest; }) +
           " did not arrive at the exchange between GPUs";
  }
  const std::string stuck = names_of([](const Rank& rank) { return is_pending(rank.done); });
  return stuck.empty() ? "" : stuck + " did not get through the exchange between GPUs";
}

ncclResult_t NcclGroup::state_of(const Rank& rank) const {
  if (aborted_) fail("stopped, because another clone failed");
  ncclResult_t state = ncclSuccess;
  unless_failed(ncclCommGetAsyncError(rank.comm, &state));
  return unless_failed(state);
}

// While a call is ncclInProgress, nothing else may be queued on its stream.
void NcclGroup::await_call(const Rank& rank, const char* name, ncclResult_t status) const {
  if (unless_failed(status) == ncclSuccess) return;
  if (poll(rank.stream->timeout_secs(), [&] { return state_of(rank) == ncclSuccess; })) return;
  rank.stream->fail_stalled(fmt::format("{} did not finish {}", rank.stream->gpu_name(), name));
}

void NcclGroup::barrier(Rank& rank, const char* name) {
  const int64_t generation = ++rank.barriers;
  const auto is_absent = [&](const Rank& other) { return other.barriers < generation; };
  const auto all_are_here = [&] {
    if (aborted_) fail("stopped, because another clone failed");
    return std::ranges::none_of(ranks_, is_absent);
  };
  if (poll(rank.stream->timeout_secs(), all_are_here)) return;
  rank.stream->fail_stalled(fmt::format("{} did not arrive at {}", names_of(is_absent), name));
}

std::string NcclGroup::names_of(const std::function<bool(const Rank&)>& is_chosen) const {
  std::vector<std::string> names;
  for (const Rank& rank : ranks_) {
    if (is_chosen(rank)) names.push_back(rank.stream->gpu_name());
  }
  return join(names, " and ");
}

}  // namespace tic::cuda
