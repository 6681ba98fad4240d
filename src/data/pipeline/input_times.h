#pragma once

#include <cstdint>

namespace tic {

// Where a pipeline's time went, in seconds. All but `waiting` are summed over its threads.
struct InputTimes {
  int64_t examples = 0;  // Made, though perhaps not yet handed out.
  double waiting = 0;    // By the consumer, for batches that were not ready.

  // By the clock on the wall.
  double reading = 0;
  double decoding = 0;
  double augmenting = 0;  // Cropping, resizing and mirroring. Colour is the device's work.

  // The part of those three that was spent on a core, and not waiting for one or for storage.
  double computing = 0;

  double all_stages() const { return reading + decoding + augmenting; }
};

inline InputTimes operator+(const InputTimes& a, const InputTimes& b) {
  return {a.examples + b.examples, a.waiting + b.waiting,       a.reading + b.reading,
          a.decoding + b.decoding, a.augmenting + b.augmenting, a.computing + b.computing};
}

// The times between two readings.
inline InputTimes operator-(const InputTimes& a, const InputTimes& b) {
  return {a.examples - b.examples, a.waiting - b.waiting,       a.reading - b.reading,
          a.decoding - b.decoding, a.augmenting - b.augmenting, a.computing - b.computing};
}

}  // namespace tic
