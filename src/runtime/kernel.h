#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "graph/op.h"

namespace tic {

struct Signature {
  Types in;
  Types out;

  size_t bytes() const;  // Of all inputs and outputs.
};

// Conv [32, 8, 8, 3], [3, 3, 3, 16] -> [32, 8, 8, 16]
std::string describe(std::string_view op, const Signature& types);

// Device addresses, aligned to kAlignment. They are the same at every run of a kernel.
struct Operands {
  std::vector<std::byte*> inputs;
  std::vector<std::byte*> outputs;
  std::byte* scratch = nullptr;

  template <typename T = float>
  const T* in(int index) const {
    return reinterpret_cast<const T*>(inputs[index]);
  }
  template <typename T = float>
  T* out(int index) const {
    return reinterpret_cast<T*>(outputs[index]);
  }
};

// One of cuDNN's ways to compute a convolution.
struct Engine {
  std::string name;  // Its direction and cuDNN's number for it: "forward:62".
  bool uses_tensor_cores = false;
};

// cuDNN numbers the engines of each direction separately.
constexpr std::string_view kEngineDirections[] = {"forward", "input_grad", "weight_grad"};

// The engines that may compute a kernel. A device's kernels of one op and signature share it.
class EngineChoice {
 public:
  virtual ~EngineChoice() = default;

  // In the order of the library's heuristics.
  virtual std::vector<Engine> candidates() const = 0;
  // The engine that the kernel's first run chose. Before that, the first candidate.
  virtual Engine current() const = 0;

  // For self-tests: later runs take this candidate if it runs at all, and time nothing.
  virtual void force(size_t candidate) = 0;
};

// An op made ready for one signature. All choices are made by now: `run` only computes.
struct Kernel {
  std::function<void(const Operands&)> run;
  size_t scratch_bytes = 0;
  std::string library{};  // For --log_device_placement: "cuBLAS". Empty for a kernel of our own.
  int launches = 1;       // A call to a library counts as one.
  // What those launches read and write, where that is not each input and output once.
  std::optional<size_t> bytes_moved{};
  // Only for a cuDNN convolution: one for each slice of its batch, which is usually one slice.
  std::vector<std::shared_ptr<EngineChoice>> engines{};
};

// A back end's functions from an op and a signature to a kernel.
class KernelTable {
 public:
  // Each function's first parameter says which op it serves.
  template <OpStruct... Ops>
  void add(Kernel (*... prepare)(const Ops&, const Signature&)) {
    (add_one<Ops>(prepare), ...);
  }

  // For functions that need their device's handles, which must outlive the table.
  template <typename Context, OpStruct... Ops>
  void add_with(Context& context, Kernel (*... prepare)(const Ops&, const Signature&, Context&)) {
    (add_one<Ops>(prepare, std::ref(context)), ...);
  }

  // For functions that need one of their device's settings.
  template <typename Setting, OpStruct... Ops>
  void add_given(Setting setting, Kernel (*... prepare)(const Ops&, const Signature&, Setting)) {
    (add_one<Ops>(prepare, setting), ...);
  }

  template <OpStruct... Ops>
  void borrow(const KernelTable& other) {
    (preparers_.emplace(Ops::kName, other.preparers_.at(Ops::kName)), ...);
  }

  // Each of the other's kernels is made through `adapt`.
  using Adapter = Kernel (*)(const Signature&, const std::function<Kernel(const Signature&)>&);
  void borrow_all(const KernelTable& other, Adapter adapt);

  bool has(const Op& op) const { return preparers_.contains(op.name()); }

  std::vector<std::string_view> op_names() const;

  Kernel prepare(const Op& op, const Signature& types) const {
    return preparers_.at(op.name())(op, types);
  }

 private:
  template <OpStruct T, typename Prepare, typename... Extra>
  void add_one(Prepare prepare, Extra... extra) {
    preparers_[T::kName] = [=](const Op& op, const Signature& types) {
      return prepare(*op.as<T>(), types, extra...);
    };
  }

  std::map<std::string_view, std::function<Kernel(const Op&, const Signature&)>> preparers_;
};

}  // namespace tic
