// As much of HIP as the warp headers use, on top of the wavefront model.
#pragma once
#include <stddef.h>

#include "../wavefronts.h"

#define __host__
#define __device__
#define __global__
#define __shared__ static

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
using model::blockDim;
using model::threadIdx;
using model::warpSize;
constexpr dim3 gridDim(1, 1, 1), blockIdx(0, 0, 0);

#define __lane_id model::lane
#define __ballot model::ballot
#define __syncthreads model::barrier
#define __builtin_amdgcn_ds_bpermute model::permute
#define __builtin_amdgcn_readlane model::read_lane
#define __builtin_amdgcn_wave_barrier model::step
#define __builtin_amdgcn_s_sleep(time) model::sleep()
#define __builtin_amdgcn_fence(order, scope)
#define hipify_ffs __builtin_ffs  // its own support header serves AMD's compiler alone

// One block runs at a time, so the grid's functions are never called.
int __ockl_grid_is_valid(), __ockl_multi_grid_is_valid();
unsigned __ockl_multi_grid_size(), __ockl_multi_grid_thread_rank();
unsigned __ockl_multi_grid_grid_rank(), __ockl_multi_grid_num_grids();
void __ockl_multi_grid_sync();
inline void __ockl_grid_sync() { __builtin_trap(); }
