#include "tests/backends/cuda/double/machine.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/text.h"

namespace cuda_double {
namespace {

// Never destroyed, since an abandoned thread may still call in.
Machine* the_machine = nullptr;

// As in CUDA, the list ends at the first entry that names no GPU.
std::vector<Gpu> visible_gpus(int count) {
  std::vector<std::string> all;
  all.reserve(count);
  for (int number = 0; number < count; ++number) all.push_back(std::to_string(number));
  const char* chosen = std::getenv("CUDA_VISIBLE_DEVICES");
  std::vector<Gpu> gpus;
  for (const std::string& name : chosen != nullptr ? tic::split_list(chosen) : all) {
    if (std::ranges::find(all, name) == all.end()) break;
    gpus.push_back({.number = std::stoi(name)});
  }
  return gpus;
}

int index_of(cudaStream_t stream) {
  const std::list<CUstream_st>& all = machine().gpus[stream->gpu].streams;
  const auto is_it = [&](const CUstream_st& own) { return &own == stream; };
  return static_cast<int>(std::distance(all.begin(), std::ranges::find_if(all, is_it)));
}

bool is_side_stream(cudaStream_t stream) { return index_of(stream) > 0; }

}  // namespace

Machine::Machine(Settings chosen)
    : settings(std::move(chosen)),
      card(tic::cuda::find_gpu_spec(settings.card)),
      gpus(visible_gpus(settings.gpus)) {
  if (settings.multiprocessors == 0) settings.multiprocessors = card.sm_count;
  if (settings.memory_mib == 0) settings.memory_mib = card.memory_mib;
}

Lock lock() {
  static std::recursive_mutex mutex;
  return Lock(mutex);
}

Machine& machine() {
  if (the_machine == nullptr) {
    const char* settings = std::getenv("TIC_DOUBLE");
    reset(settings != nullptr ? settings : "");
  }
  return *the_machine;
}

void reset(std::string_view settings) {
  const Lock held = lock();
  delete std::exchange(the_machine, new Machine(parse_settings(settings)));
  current_gpu() = 0;
}

Counts counts() {
  const Lock held = lock();
  return {static_cast<int64_t>(machine().allocations.size()), machine().plans,
          machine().grid_sizes};
}

void lose(int gpu) {
  const Lock held = lock();
  machine().settings.faulty_gpu = gpu;
  machine().settings.lost_after = 0;
}

std::vector<Entry> take_journal(int gpu) {
  const Lock held = lock();
  return std::exchange(machine().gpus.at(gpu).journal, {});
}

cudaStream_t& capturing_stream() {
  thread_local cudaStream_t stream = nullptr;
  return stream;
}

void check_may_allocate() {
  rule(machine().unmet_collectives == 0,
       "nothing is allocated or freed while ranks wait for others");
  rule(capturing_stream() == nullptr, "nothing is allocated or freed during a capture");
  machine().gpus.at(current_gpu()).journal.push_back({"allocation"});
}

int& current_gpu() {
  thread_local int gpu = 0;
  return gpu;
}

bool is_faulty(int gpu, int64_t Settings::* after) {
  const Gpu& state = machine().gpus.at(gpu);
  const Settings& settings = machine().settings;
  return state.number == settings.faulty_gpu && state.work_done >= settings.*after;
}

cudaError_t status_of(int gpu) {
  return is_faulty(gpu, &Settings::lost_after) ? cudaErrorLaunchFailure : cudaSuccess;
}

void check_stream(cudaStream_t stream) {
  rule(stream != nullptr, "the default stream is not used");
  const auto is_it = [&](const CUstream_st& own) { return &own == stream; };
  rule(std::ranges::any_of(machine().gpus.at(current_gpu()).streams, is_it),
       "a stream belongs to the current device");
  rule(!stream->has_nccl_call_in_progress, "nothing follows an NCCL call that is in progress");
}

void note(cudaStream_t stream, Entry entry) {
  entry.on_side_stream = is_side_stream(stream);
  machine().gpus[stream->gpu].journal.push_back(std::move(entry));
}

void enqueue(cudaStream_t stream, std::string what, std::function<void()> work, int micros) {
  check_stream(stream);
  if (!what.starts_with("convolution")) {
    work = [gpu = stream->gpu, other = std::move(work)] {
      machine().gpus[gpu].latest_convolution.clear();
      other();
    };
  }
  if (stream->capture) {
    auto& [graph, after] = *stream->capture;
    graph->micros += micros;
    graph->names.push_back(std::move(what));
    graph->nodes.push_back(
        {std::move(work), std::exchange(after, {graph->nodes.size()}), index_of(stream)});
    return;
  }
  note(stream, {std::move(what)});
  stream->micros += micros;
  enqueue_waiting(stream, [work = std::move(work)] {
    work();
    return true;
  });
}

void enqueue_waiting(cudaStream_t stream, std::function<bool()> try_work) {
  constexpr size_t kQueueLength = 1024;
  check_stream(stream);
  rule(!stream->capture, "a capture holds only kernels and copies");
  rule(stream->queue.size() < kQueueLength, "the queue is not so full that a launch blocks");
  stream->queue.push_back(std::move(try_work));
  const bool is_eager =
      machine().settings.eager != 0 && (is_side_stream(stream) || stream->gpu > 0);
  if (is_eager) advance(stream, stream->submitted());
}

bool try_on(int gpu, const std::function<bool()>& try_work) {
  if (is_faulty(gpu, &Settings::stalls_after) || is_faulty(gpu, &Settings::lost_after))
    return false;
  if (!try_work()) return false;
  ++machine().gpus[gpu].work_done;
  return true;
}

bool advance(cudaStream_t stream, int64_t position) {
  while (stream->finished < position) {
    if (!try_on(stream->gpu, stream->queue.front())) return false;
    stream->queue.pop_front();
    ++stream->finished;
  }
  return true;
}

void check_idle(int gpu) {
  for (const CUstream_st& stream : machine().gpus.at(gpu).streams) {
    rule(stream.queue.empty(), "nothing is freed while its device has work");
  }
}

}  // namespace cuda_double
