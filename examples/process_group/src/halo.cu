#include "pg/halo.h"

namespace pg {
namespace {

constexpr unsigned kThreads = 256;

enum Side { kLeft, kRight, kSides };

// Where a rank receives from its two neighbours. A neighbour can be one step ahead but not two, so two
// sets of cells, used in turn, are enough.
struct Inbox {
  void* memory;
  unsigned width;

  static size_t bytes(unsigned width) { return kSides * sizeof(unsigned) + 2 * kSides * width * sizeof(float); }

  // The last step whose cells have arrived from that side.
  __device__ unsigned* flag(Side side) const { return static_cast<unsigned*>(memory) + side; }

  __device__ volatile float* cells(Side side, unsigned step) const {
    return reinterpret_cast<float*>(flag(kSides)) + (step % 2 * kSides + side) * width;
  }
};

__device__ void publish(unsigned* flag, unsigned step) {
  asm volatile("st.release.sys.global.u32 [%0], %1;" : : "l"(flag), "r"(step) : "memory");
}

__device__ void wait_for(const unsigned* flag, unsigned step) {
  unsigned arrived;
  do {
    asm volatile("ld.acquire.sys.global.u32 %0, [%1];" : "=r"(arrived) : "l"(flag) : "memory");
  } while (static_cast<int>(arrived - step) < 0);  // stays right when the counter wraps
}

// Runs as one block, so that no part of it can be waiting for its turn while another part polls.
__global__ void exchange_kernel(float* field, size_t count, Inbox own, Inbox left, Inbox right, unsigned step) {
  const unsigned width = own.width;
  for (unsigned i = threadIdx.x; i < width; i += blockDim.x) {
    left.cells(kRight, step)[i] = field[width + i];
    right.cells(kLeft, step)[i] = field[count - 2 * width + i];
  }
  __threadfence_system();
  __syncthreads();

  if (threadIdx.x == 0) {
    publish(left.flag(kRight), step);
    publish(right.flag(kLeft), step);
    wait_for(own.flag(kLeft), step);
    wait_for(own.flag(kRight), step);
  }
  __syncthreads();

  for (unsigned i = threadIdx.x; i < width; i += blockDim.x) {
    field[i] = own.cells(kLeft, step)[i];
    field[count - width + i] = own.cells(kRight, step)[i];
  }
}

}  // namespace

HaloExchange::HaloExchange(World& world, unsigned width)
    : world_(world), width_(width), inboxes_(world, Inbox::bytes(width)) {}

void HaloExchange::exchange(Tensor field, cudaStream_t stream) {
  require(field.type == DataType::float32, "the field must be float32");
  require(field.count >= size_t{3} * width_, "the field has fewer own cells than a halo");
  const auto inbox = [this](int rank) { return Inbox{inboxes_.of(rank), width_}; };
  exchange_kernel<<<1, kThreads, 0, stream>>>(static_cast<float*>(field.data), field.count, inbox(world_.rank()),
                                              inbox(world_.previous()), inbox(world_.next()), ++step_);
  PG_CHECK(cudaGetLastError());
}

}  // namespace pg
