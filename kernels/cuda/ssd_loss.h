#pragma once

#include <cstddef>

#include "kernels/cuda/launch.h"
#include "kernels/formulas/ssd_loss.h"

namespace tic::kernels::cuda {

// The scratch memory holds an AnchorLoss for each picture.
void ssd_loss(formulas::SsdLossRule rule, formulas::AnchorBatch batch, float* localization,
              float* classification, std::byte* scratch, Stream stream);
void ssd_loss_grad(formulas::SsdLossRule rule, formulas::AnchorBatch batch,
                   const float* dlocalization, const float* dclassification, float* dpredictions,
                   Stream stream);

}  // namespace tic::kernels::cuda
