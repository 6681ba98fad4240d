#pragma once

#include <string>

#include "base/tensor.h"

namespace tic {

// One clone's link to all the others. Every rank must make the same calls in the same order, each
// with a float tensor of the same shape on its own device. They take effect after the
// kernels that the device has been given so far.
class Communicator {
 public:
  virtual ~Communicator() = default;

  // For the log: "NCCL".
  virtual std::string description() const = 0;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  // Replaces each rank's tensor by the sum over ranks. All get the same bits. Later kernels must
  // leave the tensor alone until `finish` is called.
  virtual void all_reduce(const Tensor& tensor) = 0;
  // Makes later kernels wait for the sums that have been started.
  virtual void finish() {}
  // Whether sums really run beside those kernels, so that it pays to start them early.
  virtual bool overlaps() const { return false; }

  // How long kernels have been held up by sums so far, as far as is known without waiting for the
  // device. Only communicators between workers keep count. Call it between steps.
  virtual double seconds_waited() { return 0; }

  // Replaces each rank's tensor by rank 0's, before any later kernel.
  virtual void broadcast(const Tensor& tensor) = 0;

  // Makes every waiting and every later call fail, on all ranks, so that none waits for a rank
  // that will never come. Any thread may call it.
  virtual void abort() = 0;
};

}  // namespace tic
