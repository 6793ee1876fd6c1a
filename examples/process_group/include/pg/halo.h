#pragma once

#include "pg/ipc.h"
#include "pg/tensor.h"

namespace pg {

// Halo exchange around a ring of ranks, done by one kernel with no help from the host: it writes into
// its neighbours' memory, raises a flag there, and polls its own.
class HaloExchange {
 public:
  HaloExchange(World& world, unsigned width);

  // `field` is float32: `width` ghost cells, this rank's own cells, and `width` more ghost cells.
  // The ghost cells receive the nearest own cells of the two neighbours.
  void exchange(Tensor field, cudaStream_t stream);

 private:
  World& world_;
  unsigned width_;
  PeerMemory inboxes_;
  unsigned step_ = 0;
};

}  // namespace pg
