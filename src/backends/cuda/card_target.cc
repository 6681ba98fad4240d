#include "backends/cuda/card_target.h"

#include "backends/cuda/families.h"

namespace tic::cuda {
namespace {

class CardTarget : public Target {
 public:
  CardTarget(const Card& card, const GpuOptions& options)
      : name_(card.name), context_(card, options), kernels_(gpu_kernels(context_)) {}

  std::string description() const override { return name_; }
  Precision precision() const override { return context_.precision(); }
  bool supports(const Op& op) const override { return has_kernel(kernels_, op); }
  void make_current() override {}

  Kernel prepare(const Op& op, const Signature& types) override {
    try {
      return kernels_.prepare(op, types);
    } catch (const LibraryError& error) {
      fail("{} cannot be planned for the {}: {}", describe(op.name(), types), name_, error.what());
    }
  }

 private:
  std::string name_;
  Context context_;
  KernelTable kernels_;
};

}  // namespace

NamedCard make_card_target(const Card& card, const GpuOptions& options) {
  try {
    return {std::make_unique<CardTarget>(card, options),
            (card.memory_mib << 20) - kLeftForLibraries};
  } catch (const LibraryError& error) {
    fail("this cuDNN cannot plan for a card that is not there: {}", error.what());
  }
}

}  // namespace tic::cuda
