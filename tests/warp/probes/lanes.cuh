// Lane ids, lane masks and shuffles as CUB offers them.
#pragma once
#include "probe.cuh"

PROBE(cub_lanes, any_size) {
    t.keep(cub::LaneId());
    t.keep(cub::LaneMaskLt());
    t.keep(cub::LaneMaskLe());
    t.keep(cub::LaneMaskGt());
    t.keep(cub::LaneMaskGe());
    t.keep(int(CUB_PTX_WARP_THREADS));
    t.keep(int(CUB_PTX_LOG_WARP_THREADS));
    return t.digest;
}

PROBE(width_cub_shuffles, whole_warps) {
    for (int edge = 0; edge < 8; edge += 3) {
        t.keep(cub::ShuffleUp<32>(t.value, 2, edge, 0xffffffff));
        t.keep(cub::ShuffleUp<8>(double(t.value), 1, edge, 0xffffffff));
        t.keep(cub::ShuffleDown<32>(t.value, 3, 31 - edge, 0xffffffff));
        t.keep(cub::ShuffleDown<8>(t.value, 1, 7 - edge, 0xffffffff));
    }
    return t.digest;
}
