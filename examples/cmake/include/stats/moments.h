#pragma once

#include <cuda_runtime.h>

namespace stats {

// Adds the sum of the values to `sums->x`, and that of their squares to `sums->y`, in device memory.
cudaError_t add_moments(const float* values, int count, float2* sums, cudaStream_t stream = nullptr);

}  // namespace stats
