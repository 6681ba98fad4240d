// The code that nvcc makes for an H100.

#include <gmock/gmock.h>

#include <regex>

#include "base/files.h"
#include "base/text.h"

namespace tic {
namespace {

// As mangled.
constexpr const char* kFourFloats = "6FloatsILi4E";
constexpr const char* kEightBfloats = "7BfloatsILi8E";

struct Accesses {
  int wide = 0;  // Of 16 bytes.
  int narrow = 0;
};

struct CompiledKernel {
  std::string name;  // As mangled.
  Accesses loads;
  Accesses stores;
  bool uses_local_memory = false;
  std::optional<bool> waits_first{};  // Before it touches global memory.
};

std::vector<CompiledKernel> compiled_kernels() {
  const std::regex wide(R"(\.(v4\.[bfus]32|v2\.[bfus]64)\s)");
  std::vector<CompiledKernel> kernels;
  for (const std::string& file : split_list(TIC_PTX_FILES)) {
    for (const std::string& line : split_lines(read_file(file))) {
      const auto has = [&](std::string_view part) { return line.find(part) != std::string::npos; };
      if (has(".entry ")) kernels.push_back({line});
      if (kernels.empty()) continue;
      kernels.back().uses_local_memory |= has(".local");
      const bool touches_memory = has(".global") && !has("cvta");
      if (!kernels.back().waits_first && (has("griddepcontrol.wait") || touches_memory))
        kernels.back().waits_first = has("griddepcontrol.wait");
      if (!has("ld.global") && !has("st.global")) continue;
      Accesses& accesses = has("ld.global") ? kernels.back().loads : kernels.back().stores;
      ++(std::regex_search(line, wide) ? accesses.wide : accesses.narrow);
    }
  }
  return kernels;
}

struct HotKernel {
  std::string name;
  bool takes_images = true;       // Which come in two types.
  bool has_narrow_loads = false;  // Of the step's few scalars, or of an image's last pixels.
  bool only_sums = false;
};

const std::vector<HotKernel>& hot_kernels() {
  static const std::vector<HotKernel> kernels = {
      {"affine_kernel"},
      {"affine_input_grad_kernel"},
      {"affine_coefficients_grad_kernel"},
      {.name = "moments_kernel", .only_sums = true},
      {"combine_kernel"},
      {"gate_kernel"},
      {.name = "sum_each_image_kernel", .only_sums = true},
      {"depthwise_kernel"},
      {"depthwise_weight_grad_kernel"},
      {"depthwise_input_grad_kernel"},
      {.name = "layer_norm_kernel", .has_narrow_loads = true},
      {.name = "layer_norm_grad_kernel", .has_narrow_loads = true},
      {"split_heads_kernel"},
      {"merge_heads_kernel"},
      {"max_pool_kernel"},
      {"max_pool_grad_kernel"},
      {"halving_max_pool_grad_kernel"},
      {"avg_pool_kernel"},
      {"avg_pool_grad_kernel"},
      {.name = "convert_bytes_kernel", .has_narrow_loads = true},
      {.name = "squares_kernel", .takes_images = false, .only_sums = true},
      {.name = "update_kernel", .takes_images = false, .has_narrow_loads = true},
      {.name = "moving_average_kernel", .takes_images = false, .has_narrow_loads = true}};
  return kernels;
}

std::vector<CompiledKernel> instances_of(const std::string& name, const std::string& pack,
                                         std::vector<CompiledKernel> all) {
  std::erase_if(all, [&](const CompiledKernel& kernel) {
    return kernel.name.find(std::to_string(name.size()) + name) == std::string::npos ||
           kernel.name.find(pack) == std::string::npos;
  });
  return all;
}

TEST(Ptx, HotKernelsLoadAndStoreSixteenBytesAtATime) {
  const std::vector<CompiledKernel> all = compiled_kernels();
  for (const HotKernel& hot : hot_kernels()) {
    for (const std::string pack : {kFourFloats, kEightBfloats}) {
      if (pack == kEightBfloats && !hot.takes_images) continue;
      SCOPED_TRACE(hot.name + " with " + pack);
      const std::vector<CompiledKernel> instances = instances_of(hot.name, pack, all);
      EXPECT_FALSE(instances.empty());
      for (const CompiledKernel& kernel : instances) {
        EXPECT_GT(kernel.loads.wide, 0);
        EXPECT_TRUE(hot.has_narrow_loads || kernel.loads.narrow == 0) << kernel.loads.narrow;
        EXPECT_TRUE(hot.only_sums || kernel.stores.wide > 0);
      }
    }
  }
}

// So that the test above cannot pass by seeing every load as wide.
TEST(Ptx, TheKernelForOddChannelsHasNarrowLoads) {
  const CompiledKernel odd = instances_of("affine_kernel", "OneValue", compiled_kernels()).at(0);
  EXPECT_EQ(odd.loads.wide, 0);
  EXPECT_GT(odd.loads.narrow, 0);
}

// The double runs kernels one after another, so it would not notice.
TEST(Ptx, EveryKernelWaitsForItsInputs) {
  for (const CompiledKernel& kernel : compiled_kernels())
    EXPECT_EQ(kernel.waits_first, true) << kernel.name;
}

TEST(Ptx, NoKernelUsesLocalMemory) {
  const std::vector<CompiledKernel> all = compiled_kernels();
  EXPECT_GT(all.size(), hot_kernels().size());
  for (const CompiledKernel& kernel : all) EXPECT_FALSE(kernel.uses_local_memory) << kernel.name;
}

}  // namespace
}  // namespace tic
