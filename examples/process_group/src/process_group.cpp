#include "pg/process_group.h"

#include "pg/kernels.h"

namespace pg {

ProcessGroup::ProcessGroup(World& world) : world_(world) {
  PG_CHECK(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
}

ProcessGroup::~ProcessGroup() { (void)cudaStreamDestroy(stream_); }

void ProcessGroup::require_part_for_each_rank(Tensor part, Tensor whole) const {
  require(part.type == whole.type, "input and output must have one type");
  require(part.count * size() == whole.count, "the larger tensor must hold one part for each rank");
}

void ProcessGroup::all_reduce_coalesced(const std::vector<Tensor>& tensors, ReduceOp op) {
  if (tensors.empty()) return;
  size_t count = 0;
  for (const Tensor& tensor : tensors) {
    require(tensor.type == tensors.front().type, "coalesced tensors must have one type");
    count += tensor.count;
  }
  const Tensor flat = packed_.as(count, tensors.front().type);
  pack(tensors, flat, stream_);
  all_reduce(flat, op);
  unpack(flat, tensors, stream_);
}

void ProcessGroup::all_gather_coalesced(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) {
  require(inputs.size() == outputs.size(), "each input needs an output");
  size_t bytes = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    require_part_for_each_rank(inputs[i], outputs[i]);
    bytes += inputs[i].bytes();
  }
  const Tensor gathered = packed_.as(bytes * size(), DataType::uint8);
  const Tensor own = gathered.slice(bytes * rank(), bytes);
  pack(inputs, own, stream_);
  all_gather(own, gathered);

  std::vector<Tensor> parts;
  for (int peer = 0; peer < size(); ++peer) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      parts.push_back(outputs[i].slice(inputs[i].count * peer, inputs[i].count));
    }
  }
  unpack(gathered, parts, stream_);
}

}  // namespace pg
