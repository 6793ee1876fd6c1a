#include "dot.h"

namespace {

__global__ void add_products(const float* x, const float* y, std::size_t count, float* total) {
  float sum = 0;
  for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    sum += x[i] * y[i];
  for (int offset = warpSize / 2; offset > 0; offset /= 2) sum += __shfl_down_sync(0xffffffff, sum, offset);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

}  // namespace

cudaError_t dot(const float* x, const float* y, std::size_t count, float* result) {
  const std::size_t bytes = count * sizeof(float);
  float* memory = nullptr;
  cudaError_t status = cudaMalloc(&memory, 2 * bytes + sizeof(float));
  if (status != cudaSuccess) return status;
  float* total = memory + 2 * count;

  status = cudaMemcpy(memory, x, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) status = cudaMemcpy(memory + count, y, bytes, cudaMemcpyHostToDevice);
  if (status == cudaSuccess) status = cudaMemset(total, 0, sizeof(float));
  if (status == cudaSuccess) {
    add_products<<<64, 256>>>(memory, memory + count, count, total);
    status = cudaGetLastError();
  }
  if (status == cudaSuccess) status = cudaMemcpy(result, total, sizeof(float), cudaMemcpyDeviceToHost);
  const cudaError_t freed = cudaFree(memory);
  return status == cudaSuccess ? freed : status;
}
