#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tic {

// One of cuDNN's ways to compute a convolution.
struct Engine {
  std::string name;  // Its direction and cuDNN's number for it: "forward:62".
  bool uses_tensor_cores = false;
};

// cuDNN numbers the engines of each direction apart.
constexpr std::string_view kEngineDirections[] = {"forward", "input_grad", "weight_grad"};

// The engines that may compute a kernel. A device's kernels of one op and signature share it.
class EngineChoice {
 public:
  virtual ~EngineChoice() = default;

  // The library's favourite first.
  virtual std::vector<Engine> candidates() const = 0;
  // The one that the kernel's first run chose, and until then the favourite.
  virtual Engine current() const = 0;

  // For self-tests: later runs take this candidate if it runs at all, and time nothing.
  virtual void force(size_t candidate) = 0;
};

}  // namespace tic
