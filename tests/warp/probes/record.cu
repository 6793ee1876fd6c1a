// Runs every probe on an NVIDIA GPU and prints what each thread gave. See record.sh.
#include <cstdio>
#include <cstdlib>
#include <cub/util_ptx.cuh>
#include <cub/version.cuh>

#if CUB_VERSION >= 300000
// CUB 3 dropped these. Each read one special register.
#define REGISTER(function, name)                    \
    __device__ unsigned function() {                \
        unsigned value;                             \
        asm("mov.u32 %0, %%" name ";" : "=r"(value)); \
        return value;                               \
    }
namespace cub {
REGISTER(LaneId, "laneid")
REGISTER(LaneMaskLt, "lanemask_lt")
REGISTER(LaneMaskLe, "lanemask_le")
REGISTER(LaneMaskGt, "lanemask_gt")
REGISTER(LaneMaskGe, "lanemask_ge")
}
#endif

#include "groups.cuh"
#include "lanes.cuh"
#include "warps.cuh"

static void check(cudaError_t status) {
    if (status == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(status));
    exit(1);
}

int main() {
    cudaDeviceProp gpu;
    check(cudaGetDeviceProperties(&gpu, 0));
    printf("# version 1; %s; nvcc %d.%d\n", gpu.name, __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
    unsigned results[96], *out;
    check(cudaMalloc(&out, sizeof results));
    for (const Probe* probe = Probe::first; probe; probe = probe->next) {
        for (const unsigned* shape : block_shapes) {
            const unsigned threads = shape[0] * shape[1] * shape[2];
            if (threads % 32 != 0 && probe->blocks == whole_warps) continue;
            probe->kernel<<<1, dim3(shape[0], shape[1], shape[2])>>>(out);
            check(cudaGetLastError());
            check(cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost));
            printf("%s/%u", probe->name, threads);
            for (unsigned i = 0; i < threads; ++i) printf(" %x", results[i]);
            printf("\n");
        }
    }
}
