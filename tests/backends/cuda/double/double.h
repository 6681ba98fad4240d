#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// A strict stand-in for CUDA, cuDNN, cuBLAS and NCCL, which defines their symbols against their own
// headers. docs/testing.md describes it. A broken rule ends the process, with a line that starts
// "CUDA double:".
namespace cuda_double {

// Starts afresh, with settings such as "gpus=2,card=T4": see settings.h. Until it is called, they
// come from the variable TIC_DOUBLE. Nothing made before it may be used after it.
void reset(std::string_view settings = "");

// From now on, as after lost_after.
void lose(int gpu);

struct Counts {
  int64_t allocations = 0;        // Not yet freed, on GPUs or pinned.
  int64_t plans = 0;              // That the real cuDNN has made.
  std::set<uint64_t> grid_sizes;  // The blocks of each kernel's launches, in its longest direction.
};

Counts counts();

// What the host asked of a GPU: "kernel", "convolution by plan 0", "product", "upload", "download",
// "copy", "peer copy", "memset", "all-reduce", "broadcast", "graph" or "allocation". It is "wait"
// where the host asked about unfinished work, and "drain" if the GPU's first stream then had
// nothing left.
struct Entry {
  std::string what;
  bool on_side_stream = false;
  std::vector<std::string> recorded{};  // Of a graph,
  int streams = 1;                      // and the streams that it was captured from.
};

// Since the last call.
std::vector<Entry> take_journal(int gpu);

}  // namespace cuda_double
