#pragma once

#include <string>

#include "base/tensor.h"

namespace tic {

// Collectives among the clones. Every rank must make the same calls in the same order, each with a
// float tensor of the same shape on its own device. A collective runs after the kernels that are
// already queued on the device.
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
  // Makes later kernels wait for the all-reduces that have been started.
  virtual void finish() {}
  // Whether an all-reduce overlaps later kernels, so that it pays to start it early.
  virtual bool overlaps() const { return false; }

  // How long kernels have waited for all-reduces so far, as far as is known without synchronizing.
  // Only communicators between workers measure this. Call it between steps.
  virtual double seconds_waited() { return 0; }

  // Replaces each rank's tensor by rank 0's, before any later kernel.
  virtual void broadcast(const Tensor& tensor) = 0;

  // Makes every waiting and every later call fail, on all ranks, so that none waits for a rank that
  // has failed. Any thread may call it.
  virtual void abort() = 0;
};

}  // namespace tic
