#pragma once

namespace tic {

// A device's kStreams streams, whose kernels run side by side unless one waits for another. Stream
// 0 is the main one. It must be selected again, and have waited for the others, before anything
// else is asked of the device.
class Streams {
 public:
  virtual ~Streams() = default;

  // Makes events from 0 up to `count`, if they do not exist yet. All programs share them.
  virtual void reserve_events(int count) = 0;

  // Later kernels, and the two calls below, go to this stream.
  virtual void select(int stream) noexcept = 0;
  // The event now stands for the stream's work so far.
  virtual void record(int event) = 0;
  // The stream's later work waits for what the event now stands for.
  virtual void wait(int event) = 0;
};

}  // namespace tic
