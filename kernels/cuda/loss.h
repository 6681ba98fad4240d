#pragma once

#include "kernels/cuda/launch.h"

// An example is a pixel here, and the classes are its channels.
namespace tic::kernels::cuda {

void smooth_targets(Pixels examples, float smoothing, const int32_t* labels, float* targets,
                    Stream stream);

struct Prediction {
  Pixels examples;
  const float* logits;
  const float* targets;
  const float* class_weights;  // Or null.
  float weight;
};

// The scratch memory holds a float for each example.
void cross_entropy(Prediction prediction, float* loss, std::byte* scratch, Stream stream);
void cross_entropy_grad(Prediction prediction, const float* dloss, float* dlogits, Stream stream);

// The scratch memory is as for cross_entropy.
void sigmoid_loss(Prediction prediction, float threshold, float* loss, std::byte* scratch,
                  Stream stream);
void sigmoid_loss_grad(Prediction prediction, float threshold, const float* dloss, float* dlogits,
                       Stream stream);

size_t weight_penalty_scratch_bytes(int64_t count);
void weight_penalty(int64_t count, float decay, const float* weights, float* penalty,
                    std::byte* scratch, Stream stream);

}  // namespace tic::kernels::cuda
