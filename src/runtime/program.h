#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/tensor.h"
#include "graph/graph.h"
#include "kernels/formulas/sweep.h"
#include "runtime/device.h"
#include "runtime/stream_fork.h"

namespace tic {

class KernelTimer;
struct PreparedGraph;

// A graph compiled for a device: prepared kernels at fixed addresses. It allocates all its memory
// when it is made. The device must outlive it.
class Program {
 public:
  // Where a run must stop, for the caller to send or to receive a tensor.
  struct Transfer {
    int64_t after_launches;
    int edge;
    bool sends;
    Tensor tensor;
  };

  // `variables` are on the device, and include each one that the graph reads or assigns.
  Program(const Graph& graph, Device& device, const NamedTensors& variables);
  Program(PreparedGraph prepared, Device& device, const NamedTensors& variables);

  // An input keeps its value until it is fed again.
  void feed(const std::string& input, const Tensor& on_host);
  const NamedTensors& inputs() const { return inputs_; }  // On the device.

  // A timer records each kernel, and then they all run on the main stream.
  void run(KernelTimer* timer = nullptr) { run({0, size()}, timer); }

  // A run may also be split into consecutive ranges of launches. Each ends with its streams joined.
  int64_t size() const { return std::ssize(launches_); }
  void run(formulas::Range launches, KernelTimer* timer = nullptr);
  // The number of launches after which an assigned variable has its new value and is not read
  // again.
  int64_t last_use(const std::string& variable) const { return last_use_.at(variable); }

  const std::vector<Transfer>& transfers() const { return transfers_; }

  std::vector<std::string> output_names() const;
  const Tensor& output(const std::string& name) const {
    return outputs_.at(name).from;  // On the device.
  }
  // On the host, and valid until this output is fetched again.
  const Tensor& fetch(const std::string& output);

  // A line for each kernel, in order: its op, its device, its library and any side stream.
  std::vector<std::string> placement() const;

 private:
  struct Launch {
    Kernel kernel;
    Operands operands;
    std::string_view op;
    Signature types;
    StreamOrder order{};
  };
  struct Copy {
    Tensor from;
    Tensor to;
  };

  void order_launches(const StreamPlan& plan, const std::map<int, int64_t>& launch_of_node);
  void run_forked(formulas::Range launches);
  void run_in_order(formulas::Range launches, KernelTimer* timer);

  Device* device_;
  Tensors memory_;  // Keeps the operands alive.
  NamedTensors inputs_;
  std::vector<Launch> launches_;
  int64_t forked_launches_ = 0;  // These come first, and copies of late assignments after them.
  std::map<std::string, int64_t> last_use_;
  std::vector<Transfer> transfers_;
  std::map<std::string, Copy> outputs_;
};

}  // namespace tic
