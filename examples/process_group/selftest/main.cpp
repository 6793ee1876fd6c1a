// Runs every operation of the library on every backend and type, and checks each element of the results.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "checker.h"
#include "pg/halo.h"
#include "pg/process_group.h"

namespace {

using pg::DataType;
using pg::ProcessGroup;
using pg::ReduceOp;
using pg::Tensor;
using pg::World;

constexpr DataType kTypes[] = {DataType::int8,    DataType::uint8,    DataType::int32,   DataType::int64,
                               DataType::float16, DataType::bfloat16, DataType::float32, DataType::float64};
constexpr ReduceOp kOps[] = {ReduceOp::sum, ReduceOp::product, ReduceOp::min, ReduceOp::max};
constexpr size_t kCount = 10007;  // a prime, so that no block or chunk divides it
constexpr int kMostRanks = 8;

void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(100)); }

// What a rank contributes: whole numbers that every type holds exactly, also once they are reduced.
// For min and max they lie on both sides of a byte's sign bit, so a mix-up of int8 and uint8 shows.
Pattern input(int rank, DataType type, ReduceOp op = ReduceOp::max) {
  return [=](size_t i) -> double {
    const int mixed = static_cast<int>((i * 37 + rank * 101) % 251);
    if (op == ReduceOp::sum) return mixed % 16;
    if (op == ReduceOp::product) return rank < 4 ? 1 + mixed % 3 : 1;
    return type == DataType::uint8 ? mixed : mixed - 125;
  };
}

Pattern reduced(int ranks, DataType type, ReduceOp op) {
  return [=](size_t i) {
    double result = input(0, type, op)(i);
    for (int rank = 1; rank < ranks; ++rank) {
      const double value = input(rank, type, op)(i);
      if (op == ReduceOp::sum) result += value;
      if (op == ReduceOp::product) result *= value;
      if (op == ReduceOp::min) result = std::min(result, value);
      if (op == ReduceOp::max) result = std::max(result, value);
    }
    return result;
  };
}

Pattern gathered(size_t count, DataType type) {
  return [=](size_t i) { return input(static_cast<int>(i / count), type)(i % count); };
}

Pattern from(size_t first, const Pattern& pattern) {
  return [=](size_t i) { return pattern(first + i); };
}

void test_all_reduce(ProcessGroup& group, Checker& checker, DataType type) {
  for (ReduceOp op : kOps) {
    const Tensor tensor = checker.make(kCount, type, input(group.rank(), type, op));
    group.all_reduce(tensor, op);
    checker.expect(tensor, reduced(group.size(), type, op));
  }
}

void test_broadcast(ProcessGroup& group, Checker& checker, DataType type) {
  for (int root = 0; root < group.size(); ++root) {
    const Tensor tensor = checker.make(kCount, type, input(group.rank(), type));
    group.broadcast(tensor, root);
    checker.expect(tensor, input(root, type));
  }
}

void test_all_gather(ProcessGroup& group, Checker& checker, DataType type) {
  const Tensor output = checker.zeros(kCount * group.size(), type);
  group.all_gather(checker.make(kCount, type, input(group.rank(), type)), output);
  checker.expect(output, gathered(kCount, type));
}

void test_reduce_scatter(ProcessGroup& group, Checker& checker, DataType type) {
  for (ReduceOp op : kOps) {
    const Tensor output = checker.zeros(kCount, type);
    group.reduce_scatter(checker.make(kCount * group.size(), type, input(group.rank(), type, op)), output, op);
    checker.expect(output, from(kCount * group.rank(), reduced(group.size(), type, op)));
  }
}

// Each rank passes its tensor to the next. Rank 0 sends first, so the ring cannot lock up.
void test_send_receive(ProcessGroup& group, Checker& checker, DataType type) {
  if (group.size() == 1) return;
  const int next = (group.rank() + 1) % group.size();
  const int previous = (group.rank() + group.size() - 1) % group.size();
  const Tensor outgoing = checker.make(kCount, type, input(group.rank(), type));
  const Tensor incoming = checker.zeros(kCount, type);
  if (group.rank() == 0) group.send(outgoing, next);
  group.receive(incoming, previous);
  if (group.rank() != 0) group.send(outgoing, next);
  checker.expect(incoming, input(previous, type));
}

// More tensors than one launch of the pack kernel takes, the first of them empty.
void test_all_reduce_coalesced(ProcessGroup& group, Checker& checker, DataType type) {
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < 40; ++i) {
    tensors.push_back(checker.make(i * 7, type, from(i, input(group.rank(), type, ReduceOp::sum))));
  }
  group.all_reduce_coalesced(tensors, ReduceOp::sum);
  for (size_t i = 0; i < tensors.size(); ++i) {
    checker.expect(tensors[i], from(i, reduced(group.size(), type, ReduceOp::sum)));
  }
}

// An odd number of bytes goes first, so that the other tensors are packed out of alignment.
void test_all_gather_coalesced(ProcessGroup& group, Checker& checker, DataType type) {
  std::vector<Tensor> inputs, outputs;
  for (DataType each : {DataType::uint8, type, DataType::float64}) {
    const size_t count = 101 * (inputs.size() + 1);
    inputs.push_back(checker.make(count, each, input(group.rank(), each)));
    outputs.push_back(checker.zeros(count * group.size(), each));
  }
  group.all_gather_coalesced(inputs, outputs);
  for (size_t i = 0; i < inputs.size(); ++i) checker.expect(outputs[i], gathered(inputs[i].count, inputs[i].type));
}

// The last rank comes late; no rank may leave before it has come.
void test_barrier(World& world, ProcessGroup& group, Checker& checker) {
  using Clock = std::chrono::steady_clock;
  if (world.next() == 0) linger();
  const auto arrival = Clock::now();
  group.barrier();
  const auto departure = Clock::now();
  for (auto other : world.all_gather(arrival)) checker.expect(other <= departure);
}

bool test_collectives(World& world, ProcessGroup& group) {
  const std::pair<const char*, void (*)(ProcessGroup&, Checker&, DataType)> tests[] = {
      {"all-reduce", test_all_reduce},
      {"broadcast", test_broadcast},
      {"all-gather", test_all_gather},
      {"reduce-scatter", test_reduce_scatter},
      {"send, receive", test_send_receive},
      {"coalesced all-reduce", test_all_reduce_coalesced},
      {"coalesced all-gather", test_all_gather_coalesced},
  };
  const std::string backend = std::string(group.name()) + ": ";
  Checker checker(world, group.stream());
  for (const auto& [title, test] : tests) {
    for (DataType type : kTypes) test(group, checker, type);
    checker.report(backend + title);
  }
  test_barrier(world, group, checker);
  checker.report(backend + "barrier");
  return checker.all_passed();
}

// Each rank writes to its shared memory, rank 0 late, and the next rank reads it once the event allows.
void test_events(World& world, Checker& checker, cudaStream_t stream) {
  const DataType type = DataType::int32;
  const Tensor source = checker.make(kCount, type, input(world.rank(), type));
  pg::PeerMemory memory(world, source.bytes());
  pg::PeerEvents events(world);
  const auto delay = [](cudaStream_t, cudaError_t, void*) { linger(); };
  if (world.rank() == 0) PG_CHECK(cudaStreamAddCallback(stream, delay, nullptr, 0));
  PG_CHECK(cudaMemcpyAsync(memory.of(world.rank()), source.data, source.bytes(), cudaMemcpyDeviceToDevice, stream));
  events.record(stream);
  events.wait(world.previous(), stream);
  checker.expect({memory.of(world.previous()), kCount, type}, input(world.previous(), type));
}

// The ranks' own cells are consecutive pieces of one ring of numbers, which changes at every step.
void test_halo(World& world, Checker& checker, cudaStream_t stream) {
  constexpr unsigned kWidth = 300;
  const size_t ring = kCount * world.size();
  pg::HaloExchange halo(world, kWidth);
  const Tensor field = checker.zeros(kCount + 2 * kWidth, DataType::float32);
  for (size_t step = 0; step < 10; ++step) {
    const Pattern cells = [&](size_t i) {
      return static_cast<double>((kCount * world.rank() + i + ring - kWidth) % ring + step);
    };
    checker.fill(field.slice(kWidth, kCount), from(kWidth, cells));
    halo.exchange(field, stream);
    checker.expect(field, cells);
  }
}

bool test_peer_memory(World& world, cudaStream_t stream) {
  Checker checker(world, stream);
  test_events(world, checker, stream);
  checker.report("peers: memory and events");
  test_halo(world, checker, stream);
  checker.report("peers: halo exchange");
  return checker.all_passed();
}

bool test_rank(World& world) {
  const auto host = pg::make_host_group(world);
  bool passed = test_collectives(world, *host);
#if PG_WITH_NCCL
  // NCCL refuses two ranks on one GPU, unless it takes them for two hosts that talk over sockets.
  int gpus = 0;
  PG_CHECK(cudaGetDeviceCount(&gpus));
  if (world.size() > gpus) {
    setenv("NCCL_HOSTID", ("rank" + std::to_string(world.rank())).c_str(), 1);
    setenv("NCCL_NET", "Socket", 1);
    setenv("NCCL_IB_DISABLE", "1", 1);
  }
  setenv("NCCL_SOCKET_IFNAME", "lo", 1);
  passed &= test_collectives(world, *pg::make_nccl_group(world));
#endif
  passed &= test_peer_memory(world, host->stream());
  return passed;
}

}  // namespace

int main(int argc, char** argv) {
  const int ranks = argc > 1 ? std::atoi(argv[1]) : 2;
  if (argc > 2 || ranks < 1 || ranks > kMostRanks) {
    std::fprintf(stderr, "usage: selftest [RANKS], with 1 to %d ranks\n", kMostRanks);
    return 2;
  }
  const bool passed = World::launch(ranks, test_rank);
  std::printf("%s with %d ranks\n", passed ? "passed" : "FAILED", ranks);
  return passed ? 0 : 1;
}
