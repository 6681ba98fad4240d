// A kernel that must spill: it has more live values than a block of 1024 threads has registers.
__global__ void __launch_bounds__(1024) spill(float* values, int rounds) {
  constexpr int kCount = 100;
  float live[kCount];
#pragma unroll
  for (int k = 0; k < kCount; ++k) live[k] = values[k * 1024 + threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) live[k] = live[k] * live[(k + 1) % kCount] + 1;
  }
#pragma unroll
  for (int k = 0; k < kCount; ++k) values[k * 1024 + threadIdx.x] = live[k];
}
