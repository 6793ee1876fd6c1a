#include <algorithm>

#include "pg/kernels.h"

namespace pg {
namespace {

constexpr unsigned kPartsPerLaunch = 32;
constexpr unsigned kBlocksPerPart = 16;
constexpr unsigned kThreads = 256;

struct Part {
  char* data;
  size_t bytes;
  size_t offset;  // in the flat tensor
};

// Passed by value, so that a launch needs no copy to the device before it.
struct Batch {
  Part parts[kPartsPerLaunch];
};

__device__ void copy_bytes(char* to, const char* from, size_t bytes) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < bytes; i += gridDim.x * blockDim.x) to[i] = from[i];
}

__global__ void pack_kernel(Batch batch, char* flat) {
  const Part part = batch.parts[blockIdx.y];
  copy_bytes(flat + part.offset, part.data, part.bytes);
}

__global__ void unpack_kernel(Batch batch, char* flat) {
  const Part part = batch.parts[blockIdx.y];
  copy_bytes(part.data, flat + part.offset, part.bytes);
}

void launch_in_batches(void (*kernel)(Batch, char*), const std::vector<Tensor>& parts, Tensor flat,
                       cudaStream_t stream) {
  size_t offset = 0;
  for (size_t first = 0; first < parts.size(); first += kPartsPerLaunch) {
    const unsigned count = static_cast<unsigned>(std::min<size_t>(kPartsPerLaunch, parts.size() - first));
    Batch batch{};
    for (unsigned i = 0; i < count; ++i) {
      const Tensor& part = parts[first + i];
      batch.parts[i] = {static_cast<char*>(part.data), part.bytes(), offset};
      offset += part.bytes();
    }
    require(offset <= flat.bytes(), "the parts do not fit in the flat tensor");
    kernel<<<dim3(kBlocksPerPart, count), kThreads, 0, stream>>>(batch, static_cast<char*>(flat.data));
    PG_CHECK(cudaGetLastError());
  }
}

}  // namespace

void pack(const std::vector<Tensor>& parts, Tensor flat, cudaStream_t stream) {
  launch_in_batches(pack_kernel, parts, flat, stream);
}

void unpack(Tensor flat, const std::vector<Tensor>& parts, cudaStream_t stream) {
  launch_in_batches(unpack_kernel, parts, flat, stream);
}

}  // namespace pg
