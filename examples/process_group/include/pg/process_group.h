#pragma once

#include <memory>
#include <vector>

#include "pg/tensor.h"
#include "pg/world.h"

namespace pg {

// Collective operations on device memory. Every rank makes the same calls in the same order. They are
// ordered on `stream()`, and may return before they are done.
class ProcessGroup {
 public:
  explicit ProcessGroup(World& world);
  ProcessGroup(const ProcessGroup&) = delete;
  ProcessGroup& operator=(const ProcessGroup&) = delete;
  virtual ~ProcessGroup();

  int rank() const { return world_.rank(); }
  int size() const { return world_.size(); }
  cudaStream_t stream() const { return stream_; }
  void synchronize() const { PG_CHECK(cudaStreamSynchronize(stream_)); }

  virtual const char* name() const = 0;
  virtual void all_reduce(Tensor tensor, ReduceOp op) = 0;
  virtual void broadcast(Tensor tensor, int root) = 0;
  // `output` receives every rank's `input`, by rank.
  virtual void all_gather(Tensor input, Tensor output) = 0;
  // `input` holds one part for each rank; `output` receives the reduction of this rank's part.
  virtual void reduce_scatter(Tensor input, Tensor output, ReduceOp op) = 0;
  virtual void send(Tensor tensor, int peer) = 0;
  virtual void receive(Tensor tensor, int peer) = 0;
  // Returns when every rank has finished its earlier operations.
  virtual void barrier() = 0;

  // Many small tensors at the price of one collective. All must have one type.
  void all_reduce_coalesced(const std::vector<Tensor>& tensors, ReduceOp op);
  // Here the types may differ from tensor to tensor.
  void all_gather_coalesced(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs);

 protected:
  void require_part_for_each_rank(Tensor part, Tensor whole) const;

  World& world_;

 private:
  cudaStream_t stream_ = nullptr;
  DeviceBuffer packed_;
};

// Stages data through host memory. Slow, but needs nothing beyond the runtime.
std::unique_ptr<ProcessGroup> make_host_group(World& world);

#if PG_WITH_NCCL
std::unique_ptr<ProcessGroup> make_nccl_group(World& world);
#endif

}  // namespace pg
