#include <stats/moments.h>

namespace stats {
namespace {

__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2) value += __shfl_xor_sync(0xffffffff, value, distance);
  return value;
}

__global__ void accumulate(const float* values, int count, float2* sums) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float value = i < count ? values[i] : 0;
  const float sum = warp_sum(value), squares = warp_sum(value * value);
  if (threadIdx.x % 32 == 0) {
    atomicAdd(&sums->x, sum);
    atomicAdd(&sums->y, squares);
  }
}

}  // namespace

cudaError_t add_moments(const float* values, int count, float2* sums, cudaStream_t stream) {
  accumulate<<<(count + 255) / 256, 256, 0, stream>>>(values, count, sums);
  return cudaGetLastError();
}

}  // namespace stats
