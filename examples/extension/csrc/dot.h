#pragma once

#include <cuda_runtime.h>

#include <cstddef>

// All three pointers are the host's.
cudaError_t dot(const float* x, const float* y, std::size_t count, float* result);
