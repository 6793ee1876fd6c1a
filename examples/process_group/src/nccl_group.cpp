#include "pg/process_group.h"

#if PG_WITH_NCCL

#include <nccl.h>

namespace pg {

// With this overload, PG_CHECK takes NCCL's calls too.
static void check(ncclResult_t status, const char* call, const char* file, int line) {
  if (status != ncclSuccess) fail(ncclGetErrorString(status), call, file, line);
}

namespace {

ncclDataType_t to_nccl(DataType type) {
  switch (type) {
    case DataType::int8:
      return ncclInt8;
    case DataType::uint8:
      return ncclUint8;
    case DataType::int32:
      return ncclInt32;
    case DataType::int64:
      return ncclInt64;
    case DataType::float16:
      return ncclFloat16;
    case DataType::bfloat16:
#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 10, 0)
      return ncclBfloat16;
#else
      break;
#endif
    case DataType::float32:
      return ncclFloat32;
    case DataType::float64:
      return ncclFloat64;
  }
  throw std::invalid_argument("this NCCL lacks the data type");
}

ncclRedOp_t to_nccl(ReduceOp op) {
  switch (op) {
    case ReduceOp::sum:
      return ncclSum;
    case ReduceOp::product:
      return ncclProd;
    case ReduceOp::min:
      return ncclMin;
    case ReduceOp::max:
      return ncclMax;
  }
  throw std::invalid_argument("no such reduction");
}

class NcclGroup final : public ProcessGroup {
 public:
  explicit NcclGroup(World& world) : ProcessGroup(world) {
    ncclUniqueId id;
    if (rank() == 0) PG_CHECK(ncclGetUniqueId(&id));
    world.broadcast(&id, sizeof id, 0);
    PG_CHECK(ncclCommInitRank(&comm_, size(), id, rank()));
  }

  ~NcclGroup() override {
    // During an exception, destroying would wait for peers that never come.
    (void)(std::uncaught_exceptions() ? ncclCommAbort(comm_) : ncclCommDestroy(comm_));
  }

  const char* name() const override { return "nccl"; }

  void all_reduce(Tensor tensor, ReduceOp op) override {
    PG_CHECK(ncclAllReduce(tensor.data, tensor.data, tensor.count, to_nccl(tensor.type), to_nccl(op), comm_,
                           stream()));
  }

  void broadcast(Tensor tensor, int root) override {
    PG_CHECK(ncclBroadcast(tensor.data, tensor.data, tensor.count, to_nccl(tensor.type), root, comm_, stream()));
  }

  void all_gather(Tensor input, Tensor output) override {
    require_part_for_each_rank(input, output);
    PG_CHECK(ncclAllGather(input.data, output.data, input.count, to_nccl(input.type), comm_, stream()));
  }

  void reduce_scatter(Tensor input, Tensor output, ReduceOp op) override {
    require_part_for_each_rank(output, input);
    PG_CHECK(ncclReduceScatter(input.data, output.data, output.count, to_nccl(input.type), to_nccl(op), comm_,
                               stream()));
  }

  void send(Tensor tensor, int peer) override {
    PG_CHECK(ncclSend(tensor.data, tensor.count, to_nccl(tensor.type), peer, comm_, stream()));
  }

  void receive(Tensor tensor, int peer) override {
    PG_CHECK(ncclRecv(tensor.data, tensor.count, to_nccl(tensor.type), peer, comm_, stream()));
  }

  // NCCL has no barrier, but no rank finishes an all-reduce before all have joined it.
  void barrier() override {
    const Tensor token = token_.as(1, DataType::uint8);
    PG_CHECK(cudaMemsetAsync(token.data, 0, token.bytes(), stream()));
    all_reduce(token, ReduceOp::max);
    synchronize();
  }

 private:
  ncclComm_t comm_ = nullptr;
  DeviceBuffer token_;
};

}  // namespace

std::unique_ptr<ProcessGroup> make_nccl_group(World& world) { return std::make_unique<NcclGroup>(world); }

}  // namespace pg

#endif  // PG_WITH_NCCL
