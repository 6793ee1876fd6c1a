#pragma once

#include <vector>

#include "pg/check.h"
#include "pg/world.h"

namespace pg {

// Device memory on every rank, zeroed, that every other rank's kernels can read and write.
// All ranks construct it together, and destroy it together.
class PeerMemory {
 public:
  PeerMemory(World& world, size_t bytes);
  PeerMemory(const PeerMemory&) = delete;
  PeerMemory& operator=(const PeerMemory&) = delete;
  ~PeerMemory();

  void* of(int rank) const { return memory_.at(rank); }

 private:
  World& world_;
  std::vector<void*> memory_;
};

// An event on every rank that every other rank's streams can wait for.
// All ranks construct it together, and destroy it together.
class PeerEvents {
 public:
  explicit PeerEvents(World& world);
  PeerEvents(const PeerEvents&) = delete;
  PeerEvents& operator=(const PeerEvents&) = delete;
  ~PeerEvents();

  // Marks this point of `stream`. All ranks call it together; none waits for its GPU.
  void record(cudaStream_t stream);
  // Holds `stream` back until the stream of `rank` has reached its mark.
  void wait(int rank, cudaStream_t stream) const;

 private:
  World& world_;
  std::vector<cudaEvent_t> events_;
};

}  // namespace pg
