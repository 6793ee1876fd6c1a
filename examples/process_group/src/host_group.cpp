#include "pg/kernels.h"
#include "pg/process_group.h"

namespace pg {
namespace {

class HostGroup final : public ProcessGroup {
 public:
  using ProcessGroup::ProcessGroup;

  const char* name() const override { return "host"; }

  void all_reduce(Tensor tensor, ReduceOp op) override {
    reduce_rows(gather_rows(tensor), tensor.count, 0, tensor, op, stream());
  }

  void broadcast(Tensor tensor, int root) override {
    staged_.resize(tensor.bytes());
    if (rank() == root) download(tensor, staged_.data());
    world_.broadcast(staged_.data(), tensor.bytes(), root);
    if (rank() != root) upload(tensor);
  }

  void all_gather(Tensor input, Tensor output) override {
    require_part_for_each_rank(input, output);
    staged_.resize(output.bytes());
    download(input, staged_.data() + input.bytes() * rank());
    for (int root = 0; root < size(); ++root) {
      world_.broadcast(staged_.data() + input.bytes() * root, input.bytes(), root);
    }
    upload(output);
  }

  void reduce_scatter(Tensor input, Tensor output, ReduceOp op) override {
    require_part_for_each_rank(output, input);
    reduce_rows(gather_rows(input), input.count, output.count * rank(), output, op, stream());
  }

  void send(Tensor tensor, int peer) override {
    staged_.resize(tensor.bytes());
    download(tensor, staged_.data());
    world_.send(staged_.data(), tensor.bytes(), peer);
  }

  void receive(Tensor tensor, int peer) override {
    staged_.resize(tensor.bytes());
    world_.receive(staged_.data(), tensor.bytes(), peer);
    upload(tensor);
  }

  void barrier() override {
    synchronize();
    world_.barrier();
  }

 private:
  Tensor gather_rows(Tensor row) {
    const Tensor rows = rows_.as(row.count * size(), row.type);
    all_gather(row, rows);
    return rows;
  }

  void download(Tensor tensor, char* to) {
    PG_CHECK(cudaMemcpyAsync(to, tensor.data, tensor.bytes(), cudaMemcpyDeviceToHost, stream()));
    synchronize();
  }

  void upload(Tensor tensor) {
    PG_CHECK(cudaMemcpyAsync(tensor.data, staged_.data(), tensor.bytes(), cudaMemcpyHostToDevice, stream()));
    synchronize();
  }

  std::vector<char> staged_;
  DeviceBuffer rows_;
};

}  // namespace

std::unique_ptr<ProcessGroup> make_host_group(World& world) { return std::make_unique<HostGroup>(world); }

}  // namespace pg
