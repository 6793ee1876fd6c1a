"""The warp headers against real ROCm releases."""

import re
import subprocess
from pathlib import Path

import pytest

PROBES = Path(__file__).parent / "probes"
TARGETS = ("--offload-arch=gfx90a", "--offload-arch=gfx1100")
STRICT = ("-Wall", "-Wextra", "-Werror")

EVERYTHING = """
#include <cuda_fp16.h>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(unsigned* p, __half2* h, double* d) {
    const unsigned x = p[threadIdx.x];
    int same;
    h[threadIdx.x] = __shfl_down_sync(0xffffffff, h[threadIdx.x], 1);
    d[threadIdx.x] = __shfl_xor(d[threadIdx.x], warpSize / 2) + __shfl_up_sync(__activemask(), short(x), 1);
    __syncwarp();
    p[0] = __reduce_add_sync(p[1], x) + __uni_sync(~0u, x) + __all(x);
    p[1] = __popcll(__match_all_sync(-1, x, &same));
    auto tile = cg::tiled_partition<16>(cg::this_thread_block());
    p[2] = cg::reduce(tile, x, cg::plus<unsigned>()) + cg::exclusive_scan(cg::labeled_partition(tile, x), x);
    auto wide = cg::tiled_partition<128>(cg::this_thread_block());
    d[0] = cg::reduce(wide, d[x], cg::less<double>());
    d[1] = cg::exclusive_scan(wide, x) + wide.shfl(wide.any(x), 1);
    cg::this_grid().sync();
}
int width(const cudaDeviceProp& gpu) {
    int lanes = 0;
    (void)cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
    return lanes + gpu.warpSize;
}
"""

# The names that ROCm 7 declares and 6.4 does not, with the same shapes.
ROCM_7_ADDITIONS = """
#define HIP_ENABLE_WARP_SYNC_BUILTINS
#include <hip/hip_runtime.h>
#include <hip/hip_cooperative_groups.h>
__device__ inline void __syncwarp() {}
template <class Mask> __device__ void __syncwarp(Mask);
template <class Mask> __device__ int __reduce_add_sync(Mask, int);
template <class Mask> __device__ unsigned __reduce_add_sync(Mask, unsigned);
namespace cooperative_groups {
template <class T> struct plus {};
template <class Group, class T, class Op> __device__ T reduce(const Group&, T, Op&&);
template <class Group, class T> __device__ T exclusive_scan(const Group&, T);
}
"""


@pytest.mark.parametrize("warp", ["32", "native"])
@pytest.mark.parametrize("release", ["rocm", "rocm57"])
def test_headers_compile_without_warnings(port, request, release, warp):
    unit = port({"a.cu": EVERYTHING}, warp=warp).out / "a.hip"
    flags = ("-std=c++14", "-D__HIP_NO_HALF_OPERATORS__", "-D__HIP_NO_HALF_CONVERSIONS__")
    request.getfixturevalue(release).compile(unit, *TARGETS, *STRICT, *flags)


@pytest.mark.parametrize("warp", ["32", "native"])
def test_headers_do_not_collide_with_rocm_7(port, rocm, tmp_path, warp):
    additions = tmp_path / "additions.h"
    additions.write_text(ROCM_7_ADDITIONS)
    unit = port({"a.cu": EVERYTHING}, warp=warp).out / "a.hip"
    rocm.compile(unit, "-fsyntax-only", "--cuda-device-only", "-include", str(additions))


def test_every_probe_compiles_for_amd(port, rocm):
    sources = {path.name: path.read_text() for path in PROBES.glob("*.cuh")}
    sources["a.cu"] = '#include "groups.cuh"\n#include "lanes.cuh"\n#include "warps.cuh"\n'
    rocm.compile(port(sources).out / "a.hip", "-fsyntax-only", "--cuda-device-only", *STRICT)


def assembly(port, rocm, tmp_path, source):
    unit, listing = port({"a.cu": source}).out / "a.hip", tmp_path / "a.s"
    command = [
        rocm.prefix / "bin" / "hipcc",
        TARGETS[0],
        "-O3",
        "--cuda-device-only",
        "-S",
        unit,
        "-o",
        listing,
    ]
    subprocess.run(command, check=True)
    return listing.read_text()


def test_a_shuffle_is_one_instruction_with_no_branch(port, rocm, tmp_path):
    source = """__global__ void k(float* p) {
        float v = p[threadIdx.x];
        for (int d = warpSize / 2; d > 0; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d);
        p[threadIdx.x] = v;
    }"""
    listing = assembly(port, rocm, tmp_path, source)
    assert listing.count("ds_bpermute_b32") == 5
    assert not re.search("s_cbranch|s_trap|scratch_store|buffer_store", listing)


def test_tiles_within_a_warp_cost_no_memory(port, rocm, tmp_path):
    source = """#include <cooperative_groups.h>
    namespace cg = cooperative_groups;
    __global__ void k(float* p) {
        const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(cg::this_thread_block());
        p[threadIdx.x] = cg::reduce(warp, p[threadIdx.x], cg::plus<float>());
        warp.sync();
    }"""
    listing = assembly(port, rocm, tmp_path, source)
    assert listing.count("ds_bpermute_b32") == 5
    assert ".amdhsa_group_segment_fixed_size 0" in listing
    assert ".amdhsa_private_segment_fixed_size 0" in listing


def test_a_lane_may_pass_an_unset_value(port, rocm, tmp_path):
    """Were that undefined, the optimiser would drop the test and every lane would do the atomic."""
    source = """__global__ void k(int* counter, int* out) {
        int first;
        if (threadIdx.x % 32 == 0) first = atomicExch(counter, 32);
        out[threadIdx.x] = __shfl_sync(0xffffffff, first, 0);
    }"""
    assert "s_and_saveexec" in assembly(port, rocm, tmp_path, source).partition("atomic_swap")[0]


def test_host_queries_are_valid_c(port, rocm):
    source = """#include <cuda_runtime_api.h>
    int width(const struct cudaDeviceProp* gpu) {
        int lanes;
        cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
        return lanes + gpu->warpSize;
    }"""
    unit = port({"a.c": source}).out / "a.c"
    assert "HIPIFY_WARP_SIZE_FOR(gpu->warpSize)" in unit.read_text()
    clang = rocm.prefix / "llvm" / "bin" / "clang"
    include = ("-isystem", rocm.prefix / "include", "-D__HIP_PLATFORM_AMD__")
    subprocess.run([clang, "-fsyntax-only", *STRICT, *include, unit], check=True)


@pytest.mark.parametrize("release", ["rocm", "rocm57"])
def test_cub_classes_get_32_lanes(port, request, release):
    source = """#include <cub/warp/warp_load.cuh>
    #include <cub/warp/warp_reduce.cuh>
    static_assert(std::is_same<cub::WarpReduce<int>, cub::WarpReduce<int, 32>>::value, "");
    using Load = cub::WarpLoad<int, 4, cub::WARP_LOAD_DIRECT, 32>;
    static_assert(std::is_same<cub::WarpLoad<int, 4>, Load>::value, "");
    static_assert(CUB_PTX_WARP_THREADS == 1 << CUB_PTX_LOG_WARP_THREADS, "");
    __global__ void k(unsigned* p) {
        p[0] = cub::WARP_BALLOT(p[1], cub::WarpMask<8>(cub::LaneId() / 8)) + cub::MatchAny<4>(cub::WarpId());
    }"""
    flags = (TARGETS[0], "-fsyntax-only", "--cuda-device-only")
    request.getfixturevalue(release).compile(port({"a.cu": source}).out / "a.hip", *flags)


HALF_OVERLOADS = """#include <cuda_fp16.h>
struct Half {
    __device__ Half(float);
    __device__ Half(__half);
    __device__ operator float() const;
    __device__ operator __half() const;
};
__device__ inline Half __shfl_sync(const unsigned mask, const Half v, const int lane) {
    return __shfl_sync(mask, v.operator __half(), lane);
}
__device__ inline Half __shfl_up(const Half v, const unsigned delta) {
    return __shfl_up(v.operator __half(), delta);
}
#ifdef __HIP_PLATFORM_AMD__
#define UP(mask, v, delta) __shfl_up(v, delta)
#define AT(mask, v, lane) AMD_AT
#endif
__global__ void k(Half* h, float* f) {
    h[0] = __shfl_sync(-1, h[1], 0);
    f[0] = __shfl_sync(0xffffffff, f[1], 0);
    h[2] = UP(0xffffffff, h[3], 1);
    h[4] = AT(0xffffffff, h[5], 1);
}
"""


@pytest.mark.parametrize(("warp", "at"), [("auto", "__shfl(v, lane)"), ("32", "v")])
def test_a_projects_overloads_keep_working(port, rocm, warp, at):
    unit = port({"a.cu": HALF_OVERLOADS.replace("AMD_AT", at)}, warp=warp).out / "a.hip"
    rocm.compile(unit, "-fsyntax-only", "--cuda-device-only")
