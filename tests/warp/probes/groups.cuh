// Cooperative groups, whose meaning does not depend on --warp.
#pragma once
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "probe.cuh"

namespace cg = cooperative_groups;

struct Triple {
    unsigned a, b, c;
};

__device__ inline void keep_place(Thread& t, const cg::thread_group& group) {
    t.keep(group.size());
    t.keep(group.thread_rank());
    group.sync();
}

template <class Group> __device__ void keep_members(Thread& t, const Group& group) {
    int same;
    keep_place(t, group);
    t.keep(group.size());
    t.keep(group.thread_rank());
    t.keep(group.shfl(t.value, group.size() - 1));
    t.keep(group.shfl(Triple{t.rank, t.value, ~t.value}, 0));
    t.keep(group.shfl_up(short(t.value), 1));
    t.keep(group.shfl_down(double(t.value), 3));
    t.keep(group.ballot(t.value & 4));
    t.keep(group.any(t.rank % 11 == 0));
    t.keep(group.all(t.rank % 11 != 0));
    t.keep(group.match_any(t.value % 3));
    t.keep(group.match_all(t.rank / 16, same));
    t.keep(same);
    t.keep(cg::invoke_one_broadcast(group, [](unsigned x) { return x + 1; }, 41u));
}

template <class Group> __device__ void keep_reductions_of(Thread& t, const Group& group) {
    t.keep(cg::reduce(group, t.value, cg::plus<unsigned>()));
    t.keep(cg::reduce(group, int(t.value), cg::less<int>()));
    t.keep(cg::reduce(group, float(t.value), cg::greater<float>()));
    t.keep(cg::reduce(group, t.value | t.value << 1, cg::bit_and<unsigned>()));
    t.keep(cg::reduce(group, 1u << t.value % 32, cg::bit_or<unsigned>()));
    t.keep(cg::reduce(group, t.value, cg::bit_xor<unsigned>()));
    // Rounding and an operator that does not commute show the order of the operands.
    t.keep(cg::reduce(group, float(int(t.value)), cg::plus<float>()));
    t.keep(cg::reduce(group, t.value, [](unsigned a, unsigned b) { return 3 * a + b; }));
}

template <class Group> __device__ void keep_scans(Thread& t, const Group& group) {
    t.keep(cg::inclusive_scan(group, t.value));
    t.keep(cg::exclusive_scan(group, t.value));
    t.keep(cg::inclusive_scan(group, float(int(t.value))));
    t.keep(cg::exclusive_scan(group, float(int(t.value))));
    t.keep(cg::exclusive_scan(group, int(t.value), cg::less<int>()));
    t.keep(cg::inclusive_scan(group, t.value, [](unsigned a, unsigned b) { return 3 * a + b; }));
}

template <class Group> __device__ void keep_meta(Thread& t, const Group& group) {
    t.keep(group.meta_group_rank());
    t.keep(group.meta_group_size());
}

#define ON_GROUPS(name, keep_all)                                                           \
    PROBE(group_tile_##name, whole_warps) {                                                 \
        const cg::thread_block block = cg::this_thread_block();                             \
        const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);              \
        keep_all(t, warp);                                                                  \
        keep_all(t, cg::tiled_partition<4>(warp));                                          \
        if (t.rank / 16 % 3 == 1) keep_all(t, cg::tiled_partition<16>(block));              \
        return t.digest;                                                                    \
    }                                                                                       \
    PROBE(group_coalesced_##name, any_size) {                                               \
        keep_all(t, cg::coalesced_threads());                                               \
        return t.digest;                                                                    \
    }                                                                                       \
    PROBE(group_diverged_##name, any_size) {                                                \
        if (t.value % 3) keep_all(t, cg::coalesced_threads());                              \
        return t.digest;                                                                    \
    }                                                                                       \
    PROBE(group_labeled_##name, any_size) {                                                 \
        keep_all(t, cg::labeled_partition(cg::coalesced_threads(), t.value % 4));           \
        return t.digest;                                                                    \
    }                                                                                       \
    PROBE(group_binary_##name, whole_warps) {                                               \
        const auto tile = cg::tiled_partition<16>(cg::this_thread_block());                 \
        keep_all(t, cg::binary_partition(tile, t.rank < 16 || (t.rank >= 32 && t.value & 2))); \
        return t.digest;                                                                    \
    }
ON_GROUPS(members, keep_members)
ON_GROUPS(reductions, keep_reductions_of)
ON_GROUPS(scans, keep_scans)
ON_GROUPS(meta, keep_meta)

PROBE(group_tile_xor, whole_warps) {
    return cg::tiled_partition<8>(cg::this_thread_block()).shfl_xor(t.value, 5);
}

PROBE(group_reduce_in_last_tile, any_size) {
    return cg::reduce(cg::tiled_partition<32>(cg::this_thread_block()), t.value, cg::plus<unsigned>());
}

PROBE(group_this_thread, any_size) {
    keep_place(t, cg::this_thread());
    keep_meta(t, cg::this_thread());
    return t.digest;
}

PROBE(group_tiles_sized_at_run_time, any_size) {
    for (unsigned size = 2; size <= 32; size *= 4) keep_place(t, cg::tiled_partition(cg::this_thread_block(), size));
    keep_place(t, cg::tiled_partition(cg::tiled_partition(cg::this_thread_block(), 16), 4));
    return t.digest;
}

PROBE(group_tiles_of_coalesced, any_size) {
    if (t.value % 3 == 0) return 0;
    const cg::coalesced_group tile = cg::tiled_partition(cg::coalesced_threads(), 4);
    keep_place(t, tile);
    t.keep(tile.shfl(t.value, 0));
    return t.digest;
}

PROBE(group_block_and_grid, any_size) {
    const cg::thread_block block = cg::this_thread_block();
    const cg::grid_group grid = cg::this_grid();
    keep_place(t, block);
    t.keep(block.thread_index());
    t.keep(block.dim_threads());
    t.keep(block.group_index());
    t.keep(cg::thread_rank(block));
    t.keep(cg::group_size(block));
    t.keep(grid.thread_rank());
    t.keep(grid.size());
    t.keep(grid.num_blocks());
    t.keep(grid.dim_blocks());
    return t.digest;
}

__device__ unsigned copy_source[96];

PROBE(group_copy, any_size) {
    __shared__ unsigned copy[96];
    const cg::thread_block block = cg::this_thread_block();
    copy_source[t.rank] = t.value;
    copy[t.rank] = 0;
    cg::sync(block);
    cg::memcpy_async(block, copy, copy_source, sizeof(unsigned) * (block.size() - 2));
    cg::wait(block);
    return copy[block.size() - 1 - t.rank];
}
