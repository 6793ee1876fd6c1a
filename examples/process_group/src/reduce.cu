#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>

#include "pg/kernels.h"

namespace pg {
namespace {

constexpr unsigned kBlocks = 64;
constexpr unsigned kThreads = 256;
constexpr unsigned kWarpSize = 32;
constexpr unsigned kAllLanes = 0xffffffff;

// How an element is stored, and the type in which it is computed with.
template <class T>
struct Element {
  using Stored = T;
  using Value = T;
  static __device__ Value load(Stored stored) { return stored; }
  static __device__ Stored store(Value value) { return value; }
};

template <>
struct Element<__half> {
  using Stored = __half;
  using Value = float;
  static __device__ Value load(Stored stored) { return __half2float(stored); }
  static __device__ Stored store(Value value) { return __float2half(value); }
};

template <>
struct Element<__nv_bfloat16> {
  using Stored = __nv_bfloat16;
  using Value = float;
  static __device__ Value load(Stored stored) { return __bfloat162float(stored); }
  static __device__ Stored store(Value value) { return __float2bfloat16(value); }
};

// Calls `launch` with the Element of the type, and checks that the kernel started.
template <class Launch>
void dispatch(DataType type, Launch launch) {
  switch (type) {
    case DataType::int8: launch(Element<int8_t>{}); break;
    case DataType::uint8: launch(Element<uint8_t>{}); break;
    case DataType::int32: launch(Element<int32_t>{}); break;
    case DataType::int64: launch(Element<int64_t>{}); break;
    case DataType::float16: launch(Element<__half>{}); break;
    case DataType::bfloat16: launch(Element<__nv_bfloat16>{}); break;
    case DataType::float32: launch(Element<float>{}); break;
    case DataType::float64: launch(Element<double>{}); break;
  }
  PG_CHECK(cudaGetLastError());
}

template <class E>
__device__ typename E::Stored* elements(Tensor tensor) {
  return static_cast<typename E::Stored*>(tensor.data);
}

__device__ size_t first_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ size_t stride() { return gridDim.x * blockDim.x; }

template <class T>
__device__ T combine(T a, T b, ReduceOp op) {
  switch (op) {
    case ReduceOp::sum: return a + b;
    case ReduceOp::product: return a * b;
    case ReduceOp::min: return b < a ? b : a;
    default: return a < b ? b : a;
  }
}

template <class E>
__global__ void reduce_rows_kernel(Tensor rows, size_t width, size_t first, Tensor output, ReduceOp op) {
  for (size_t i = first_index(); i < output.count; i += stride()) {
    auto value = E::load(elements<E>(rows)[first + i]);
    for (size_t below = first + i + width; below < rows.count; below += width) {
      value = combine(value, E::load(elements<E>(rows)[below]), op);
    }
    elements<E>(output)[i] = E::store(value);
  }
}

template <class From, class To>
__global__ void convert_kernel(Tensor input, Tensor output) {
  for (size_t i = first_index(); i < input.count; i += stride()) {
    elements<To>(output)[i] = To::store(static_cast<typename To::Value>(From::load(elements<From>(input)[i])));
  }
}

// Lane 0 ends with the sum over the warp.
__device__ double warp_sum(double value) {
  for (unsigned offset = kWarpSize / 2; offset > 0; offset /= 2) {
    value += __shfl_down_sync(kAllLanes, value, offset);
  }
  return value;
}

// Runs as one block: each warp sums its share, then the first warp sums the warps.
template <class E>
__global__ void __launch_bounds__(kThreads) sum_kernel(Tensor input, double* total) {
  __shared__ double by_warp[kThreads / kWarpSize];
  const unsigned lane = threadIdx.x % kWarpSize;
  const unsigned warp = threadIdx.x / kWarpSize;

  double value = 0;
  for (size_t i = threadIdx.x; i < input.count; i += kThreads) value += E::load(elements<E>(input)[i]);
  value = warp_sum(value);
  if (lane == 0) by_warp[warp] = value;
  __syncthreads();

  if (warp == 0) {
    value = warp_sum(lane < kThreads / kWarpSize ? by_warp[lane] : 0);
    if (lane == 0) *total = value;
  }
}

}  // namespace

void reduce_rows(Tensor rows, size_t width, size_t first, Tensor output, ReduceOp op, cudaStream_t stream) {
  require(rows.type == output.type && first + output.count <= width && width <= rows.count, "bad shapes");
  dispatch(output.type, [&](auto element) {
    reduce_rows_kernel<decltype(element)><<<kBlocks, kThreads, 0, stream>>>(rows, width, first, output, op);
  });
}

void from_float64(Tensor input, Tensor output, cudaStream_t stream) {
  require(input.type == DataType::float64 && input.count == output.count, "bad input");
  dispatch(output.type, [&](auto element) {
    convert_kernel<Element<double>, decltype(element)><<<kBlocks, kThreads, 0, stream>>>(input, output);
  });
}

void to_float64(Tensor input, Tensor output, cudaStream_t stream) {
  require(output.type == DataType::float64 && input.count == output.count, "bad output");
  dispatch(input.type, [&](auto element) {
    convert_kernel<decltype(element), Element<double>><<<kBlocks, kThreads, 0, stream>>>(input, output);
  });
}

void sum(Tensor input, Tensor total, cudaStream_t stream) {
  require(total.type == DataType::float64 && total.count == 1, "the total is one float64");
  dispatch(input.type, [&](auto element) {
    sum_kernel<decltype(element)><<<1, kThreads, 0, stream>>>(input, static_cast<double*>(total.data));
  });
}

}  // namespace pg
