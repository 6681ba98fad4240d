#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <optional>
#include <set>
#include <thread>

#include "tests/backends/cuda/double/machine.h"
#include "tests/backends/cuda/double/memory.h"
#include "tests/backends/cuda/double/rank_files.h"

using namespace cuda_double;

namespace {

enum class Kind { kAllReduce, kBroadcast };

// One rank's part in a collective.
struct Share {
  const float* from;
  float* to;
  cudaStream_t stream;
  int64_t position;  // Of the work before it.
  std::thread::id thread;
};

struct Collective {
  Kind kind;
  size_t count;
  int root;
  int64_t call = 0;             // Its place in the order of calls.
  std::map<int, Share> shares;  // Of this process's ranks.
  bool is_published = false;
  bool is_done = false;
};

struct Clique {
  int size = 0;
  std::set<int> gpus;                                    // Of this process's ranks.
  std::optional<RankFiles> files;                        // If the others are in other processes,
  std::deque<std::shared_ptr<Collective>> unfinished;    // which may be waiting for these.
  std::map<int64_t, std::shared_ptr<Collective>> unmet;  // By their place in the order of calls.
  bool is_aborted = false;
};

thread_local const char* last_error = "";

// Like the real one, it reads the variable once in a process.
const std::string& state_of_links() {
  static const bool uses_p2p = [] {
    const char* disabled = std::getenv("NCCL_P2P_DISABLE");
    return disabled == nullptr || std::string_view(disabled) != "1";
  }();
  const Settings& settings = machine().settings;
  return uses_p2p && settings.p2p != "sound" ? settings.p2p : settings.links;
}

using Parts = std::vector<std::vector<float>>;  // By rank.

// Nothing while another process has not brought its own.
std::optional<Parts> parts_of(Collective& collective, const Clique& clique) {
  const std::string what = std::to_string(static_cast<int>(collective.kind)) + " of " +
                           std::to_string(collective.count) + ":";
  Parts own;
  if (!std::exchange(collective.is_published, true)) {
    for (const auto& [rank, share] : collective.shares) {
      own.emplace_back(share.from, share.from + collective.count);
      if (clique.files) clique.files->publish(collective.call, rank, what, own.back());
    }
  }
  if (clique.files) return clique.files->collect(collective.call, what);
  return own;
}

void deliver(const Collective& collective, const Parts& parts) {
  std::vector<float> result = parts.at(collective.root);
  for (int rank = 1; collective.kind == Kind::kAllReduce && rank < parts.size(); ++rank) {
    for (size_t i = 0; i < result.size(); ++i) result[i] += parts[rank][i];
  }
  for (const auto& [rank, share] : collective.shares) std::ranges::copy(result, share.to);

  // Only large messages, and only on one rank, so that a lax check misses it.
  constexpr size_t kLarge = 100'000;
  if (state_of_links() == "corrupts" && result.size() > kLarge) {
    collective.shares.rbegin()->second.to[result.size() / 2] = 0;
  }
}

bool try_to_finish(Collective& collective, const Clique& clique) {
  if (collective.is_done || clique.is_aborted) return true;
  if (collective.shares.size() < clique.gpus.size() || state_of_links() == "hangs") return false;
  for (const auto& [rank, share] : collective.shares) {
    if (!advance(share.stream, share.position)) return false;
  }
  const std::optional<Parts> parts = parts_of(collective, clique);
  if (!parts) return false;
  deliver(collective, *parts);
  collective.is_done = true;
  return true;
}

// Work runs only when someone asks for it. This asks on behalf of the other processes.
void answer_other_processes(const std::stop_token& stop, const std::shared_ptr<Clique>& clique) {
  for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    const Lock held = lock();
    if (clique->is_aborted) return;
    std::deque<std::shared_ptr<Collective>>& unfinished = clique->unfinished;
    while (!unfinished.empty() &&
           (unfinished.front()->is_done || clique->files->is_begun(unfinished.front()->call)) &&
           try_to_finish(*unfinished.front(), *clique)) {
      unfinished.pop_front();
    }
  }
}

std::shared_ptr<Clique> new_clique(const std::string& id, int size) {
  auto clique = std::make_shared<Clique>(Clique{size});
  const std::string& folder = machine().settings.nccl_folder;
  if (folder.empty()) return clique;
  clique->files.emplace(folder, id, size);
  static std::vector<std::jthread> answerers;
  answerers.emplace_back(answer_other_processes, clique);
  return clique;
}

bool is_whole(const Clique& clique) {
  return clique.files ? clique.files->all_have_joined() : clique.gpus.size() == clique.size;
}

std::map<std::string, std::weak_ptr<Clique>>& cliques_by_id() {
  static std::map<std::string, std::weak_ptr<Clique>> cliques;
  return cliques;
}

}  // namespace

struct ncclComm {  // NOLINT(readability-identifier-naming): NCCL's own name.
  std::shared_ptr<Clique> clique;
  int rank = 0;
  int gpu = 0;
  int64_t calls = 0;
  bool is_in_progress = true;
  cudaStream_t busy_stream = nullptr;

  void end_call() {
    is_in_progress = false;
    if (busy_stream != nullptr) busy_stream->has_nccl_call_in_progress = false;
    busy_stream = nullptr;
  }
};

namespace {

ncclResult_t join(ncclComm& comm, const Collective& wanted, const void* from, void* to,
                  cudaStream_t stream) {
  const Lock held = lock();
  rule(!comm.is_in_progress, "a communicator's last call has ended before its next");
  rule(comm.gpu == current_gpu(), "a communicator belongs to the current device");
  check_stream(stream);

  Clique& clique = *comm.clique;
  const auto [place, is_first] =
      clique.unmet.emplace(comm.calls++, std::make_shared<Collective>(wanted));
  const std::shared_ptr<Collective> collective = place->second;
  collective->call = place->first;
  rule(collective->kind == wanted.kind && collective->count == wanted.count &&
           collective->root == wanted.root,
       "all ranks call the same collectives in the same order");
  for (const auto& [rank, share] : collective->shares) {
    rule(share.thread != std::this_thread::get_id(), "each rank has a thread of its own");
  }
  collective->shares[comm.rank] = {floats_on_device(from, wanted.count),
                                   floats_on_device(to, wanted.count), stream, stream->submitted(),
                                   std::this_thread::get_id()};
  if (is_first) ++machine().unmet_collectives;
  if (collective->shares.size() == clique.gpus.size()) {
    if (clique.files) clique.unfinished.push_back(collective);
    --machine().unmet_collectives;
    clique.unmet.erase(place);
  }

  note(stream, {wanted.kind == Kind::kAllReduce ? "all-reduce" : "broadcast"});
  enqueue_waiting(stream,
                  [collective, all = comm.clique] { return try_to_finish(*collective, *all); });
  comm.is_in_progress = true;
  comm.busy_stream = stream;
  stream->has_nccl_call_in_progress = true;
  return ncclInProgress;
}

}  // namespace

const char* ncclGetErrorString(ncclResult_t /*status*/) { return "unhandled system error"; }
const char* ncclGetLastError(ncclComm_t /*comm*/) { return last_error; }

ncclResult_t ncclGetVersion(int* version) {
  *version = NCCL_VERSION_CODE;
  return ncclSuccess;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  const Lock held = lock();
  static int ids_made = 0;
  *id = {};
  (std::to_string(getpid()) + "-" + std::to_string(++ids_made))
      .copy(id->internal, sizeof(id->internal) - 1);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* comm, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  const Lock held = lock();
  rule(config != nullptr && config->blocking == 0,
       "a communicator is non-blocking, to be abortable");
  std::shared_ptr<Clique> clique = cliques_by_id()[id.internal].lock();
  if (!clique) cliques_by_id()[id.internal] = clique = new_clique(id.internal, size);
  rule(clique->gpus.insert(current_gpu()).second, "each rank has a device of its own");
  if (clique->files) clique->files->join(rank, machine().gpus[current_gpu()].number);
  *comm = new ncclComm{clique, rank, current_gpu()};
  return ncclInProgress;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t* state) {
  const Lock held = lock();
  const std::string& start = machine().settings.nccl_start;
  const bool lacks_room = start == "fails" || (start == "fails_late" && comm->calls > 0);
  if (lacks_room || is_faulty(comm->gpu, &Settings::nccl_fails_after)) {
    last_error = lacks_room ? "no room in /dev/shm" : "the connection was closed";
    *state = ncclSystemError;
  } else if (start == "hangs" || (comm->calls == 0 && !is_whole(*comm->clique))) {
    *state = ncclInProgress;
  } else {
    comm->end_call();
    *state = ncclSuccess;
  }
  return ncclSuccess;
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count, ncclDataType_t type,
                           ncclRedOp_t op, ncclComm_t comm, cudaStream_t stream) {
  rule(type == ncclFloat && op == ncclSum, "collectives sum or send floats");
  return join(*comm, {Kind::kAllReduce, count, 0}, from, to, stream);
}

ncclResult_t ncclBroadcast(const void* from, void* to, size_t count, ncclDataType_t type, int root,
                           ncclComm_t comm, cudaStream_t stream) {
  rule(type == ncclFloat, "collectives sum or send floats");
  return join(*comm, {Kind::kBroadcast, count, root}, from, to, stream);
}

ncclResult_t ncclCommAbort(ncclComm_t comm) {
  const Lock held = lock();
  comm->end_call();
  comm->clique->is_aborted = true;
  machine().unmet_collectives -= static_cast<int>(std::exchange(comm->clique->unmet, {}).size());
  delete comm;
  return ncclSuccess;
}
