// The runtime's streams, events and copies.

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "tests/backends/cuda/double/machine.h"
#include "tests/backends/cuda/double/memory.h"

using namespace cuda_double;

namespace {

bool is_reached(const CUevent_st& event) { return advance(event.stream, event.position); }

// A real one that was never recorded counts as done, which hides the mistake.
const CUevent_st& recorded(cudaEvent_t event) {
  rule(event->stream != nullptr, "an event is recorded before it is awaited");
  return *event;
}

cudaError_t query(const CUevent_st& event) {
  rule(capturing_stream() == nullptr, "nothing is awaited during a capture");
  rule(!event.capture, "a captured event is awaited only within its capture");
  const bool was_done = event.stream->finished >= event.position;
  const bool is_done = is_reached(event);
  if (!was_done && is_done) {
    note(event.stream,
         {machine().gpus[event.gpu].streams.front().queue.empty() ? "drain" : "wait"});
  }
  if (const cudaError_t status = status_of(event.gpu); status != cudaSuccess) return status;
  return is_done ? cudaSuccess : cudaErrorNotReady;
}

// As in CUDA, the wait draws the stream into the capture.
void join_capture(cudaStream_t stream, const CapturePoint& event) {
  check_stream(stream);
  cudaStream_t origin = capturing_stream();
  rule(origin != nullptr && origin->capture->graph == event.graph && origin->gpu == stream->gpu,
       "a captured event is awaited only within its capture");
  if (!stream->capture) stream->capture = {event.graph};
  stream->capture->after.insert(event.after.begin(), event.after.end());
}

std::string name_of(cudaMemcpyKind kind) {
  if (kind == cudaMemcpyHostToDevice) return "upload";
  return kind == cudaMemcpyDeviceToHost ? "download" : "copy";
}

[[noreturn]] void refuse_blocking() { break_rule("no call waits without a deadline"); }

}  // namespace

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  const Lock held = lock();
  rule(flags == cudaStreamNonBlocking, "no stream is tied to the default stream");
  *stream = &machine().gpus.at(current_gpu()).streams.emplace_back(CUstream_st{current_gpu()});
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  *least = 0;
  *greatest = -5;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Lock held = lock();
  check_stream(stream);
  return query({.gpu = stream->gpu, .stream = stream, .position = stream->submitted()});
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Lock held = lock();
  check_stream(stream);
  check_idle(stream->gpu);
  machine().gpus[stream->gpu].streams.remove_if(
      [&](const CUstream_st& own) { return &own == stream; });
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const Lock held = lock();
  for (const auto& [other, time] : recorded(event).clock) {
    stream->clock[other] = std::max(stream->clock[other], time);
  }
  if (event->capture) {
    join_capture(stream, *event->capture);
  } else {
    rule(!stream->capture, "a capture waits for nothing outside it");
    enqueue_waiting(stream, [as_it_is_now = *event] { return is_reached(as_it_is_now); });
  }
  return status_of(stream->gpu);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const Lock held = lock();
  *event = &machine().events.emplace_back(
      CUevent_st{current_gpu(), (flags & cudaEventDisableTiming) == 0});
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const Lock held = lock();
  machine().events.remove_if([&](const CUevent_st& own) { return &own == event; });
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Lock held = lock();
  check_stream(stream);
  rule(event->gpu == stream->gpu, "an event is recorded on its own device");
  *event = {stream->gpu,    event->is_timed, stream,       stream->submitted(),
            stream->micros, stream->capture, stream->clock};
  return status_of(stream->gpu);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const Lock held = lock();
  return query(recorded(event));
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const Lock held = lock();
  for (const CUevent_st& event : {recorded(start), recorded(end)}) {
    rule(event.is_timed && !event.capture && event.stream->finished >= event.position,
         "only timed events that are reached give a time");
  }
  *milliseconds = (end->micros - start->micros) / 1000.0F;
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  const Lock held = lock();
  if (kind == cudaMemcpyHostToDevice) {
    check_pinned(from, bytes);
  } else {
    from = on_device(from, bytes);
  }
  if (kind == cudaMemcpyDeviceToHost) {
    check_pinned(to, bytes);
  } else {
    to = on_device(to, bytes);
  }
  const bool is_lost = kind == cudaMemcpyHostToDevice && machine().settings.stale_replays != 0 &&
                       machine().gpus[stream->gpu].has_captured_a_step;
  enqueue(stream, name_of(kind), [=] { std::memcpy(to, from, is_lost ? 0 : bytes); });
  return status_of(stream->gpu);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_gpu, const void* from, int from_gpu, size_t bytes,
                                cudaStream_t stream) {
  const Lock held = lock();
  const auto on = [&](int gpu, const void* pointer) {
    const int current = std::exchange(current_gpu(), gpu);
    std::byte* address = on_device(pointer, bytes);
    current_gpu() = current;
    return address;
  };
  const bool is_direct = machine().gpus.at(from_gpu).mapped_peers.contains(to_gpu);
  const bool is_spoilt = is_direct && machine().settings.p2p == "corrupts";
  enqueue(stream, "peer copy", [=, source = on(from_gpu, from), target = on(to_gpu, to)] {
    std::memcpy(target, source, bytes);
    if (is_spoilt) std::memset(target + bytes / 2, 0xFF, bytes - bytes / 2);
  });
  return status_of(stream->gpu);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  const Lock held = lock();
  enqueue(stream, "memset",
          [=, start = on_device(to, bytes)] { std::memset(start, value, bytes); });
  return status_of(stream->gpu);
}

cudaError_t cudaMemcpy(void* /*to*/, const void* /*from*/, size_t /*bytes*/,
                       cudaMemcpyKind /*kind*/) {
  refuse_blocking();
}
cudaError_t cudaMemset(void* /*to*/, int /*value*/, size_t /*bytes*/) { refuse_blocking(); }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { refuse_blocking(); }
cudaError_t cudaEventSynchronize(cudaEvent_t /*event*/) { refuse_blocking(); }
cudaError_t cudaDeviceSynchronize() { refuse_blocking(); }
