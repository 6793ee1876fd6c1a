#include "pg/ipc.h"

#include <exception>

namespace pg {
namespace {

void* allocate_for_peers(size_t bytes) {
  void* memory = nullptr;
#ifdef __HIP_PLATFORM_AMD__
  // On AMD GPUs, a running kernel sees another GPU's writes only in fine-grained memory.
  PG_CHECK(hipExtMallocWithFlags(&memory, bytes, hipDeviceMallocFinegrained));
  return memory;
#endif
  PG_CHECK(cudaMalloc(&memory, bytes));
  return memory;
}

// What a rank shares must outlive its use by the others. During an exception they may never arrive.
void wait_for_peers(World& world) {
  if (!std::uncaught_exceptions()) world.barrier();
}

}  // namespace

PeerMemory::PeerMemory(World& world, size_t bytes) : world_(world), memory_(world.size()) {
  void* own = allocate_for_peers(bytes);
  PG_CHECK(cudaMemset(own, 0, bytes));
  PG_CHECK(cudaDeviceSynchronize());

  cudaIpcMemHandle_t handle;
  PG_CHECK(cudaIpcGetMemHandle(&handle, own));
  const auto handles = world.all_gather(handle);
  for (int rank = 0; rank < world.size(); ++rank) {
    if (rank == world.rank()) {
      memory_[rank] = own;  // a process cannot open its own handle
    } else {
      PG_CHECK(cudaIpcOpenMemHandle(&memory_[rank], handles[rank], cudaIpcMemLazyEnablePeerAccess));
    }
  }
}

PeerMemory::~PeerMemory() {
  (void)cudaDeviceSynchronize();
  for (int rank = 0; rank < world_.size(); ++rank) {
    if (rank != world_.rank()) (void)cudaIpcCloseMemHandle(memory_[rank]);
  }
  wait_for_peers(world_);
  (void)cudaFree(memory_[world_.rank()]);
}

PeerEvents::PeerEvents(World& world) : world_(world), events_(world.size()) {
  cudaEvent_t& own = events_[world.rank()];
  PG_CHECK(cudaEventCreateWithFlags(&own, cudaEventInterprocess | cudaEventDisableTiming));
  cudaIpcEventHandle_t handle;
  PG_CHECK(cudaIpcGetEventHandle(&handle, own));
  const auto handles = world.all_gather(handle);
  for (int rank = 0; rank < world.size(); ++rank) {
    if (rank != world.rank()) PG_CHECK(cudaIpcOpenEventHandle(&events_[rank], handles[rank]));
  }
}

PeerEvents::~PeerEvents() {
  (void)cudaDeviceSynchronize();
  wait_for_peers(world_);
  for (cudaEvent_t event : events_) (void)cudaEventDestroy(event);
}

void PeerEvents::record(cudaStream_t stream) {
  PG_CHECK(cudaEventRecord(events_[world_.rank()], stream));
  // Waiting for an event that is not recorded yet would not wait at all.
  world_.barrier();
}

void PeerEvents::wait(int rank, cudaStream_t stream) const {
  PG_CHECK(cudaStreamWaitEvent(stream, events_.at(rank), 0));
}

}  // namespace pg
