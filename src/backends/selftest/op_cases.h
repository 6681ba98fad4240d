#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "backends/selftest/op_case.h"

namespace tic {

// Cases for every op and every fusion, on odd shapes that the seed decides.
std::vector<OpCase> op_cases(uint64_t seed);

// Those of the ops that take images, with the images in bfloat16. Every given value is exact in
// bfloat16.
std::vector<OpCase> bfloat16_cases(uint64_t seed);

// Convolutions of the shapes that models have, for which libraries choose other algorithms.
std::vector<OpCase> model_sized_cases(DType images = DType::kFloat32);

// One or more for each of the GPU's specialized depthwise kernels.
std::vector<OpCase> tiled_depthwise_cases(DType images);

// Every path through the GPU's own dense convolutions, which are in bfloat16.
std::vector<OpCase> pointwise_cases();

}  // namespace tic
