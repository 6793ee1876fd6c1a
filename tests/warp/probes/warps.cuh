// The warp functions. Probes named width_* mean the same however wide a warp is.
#pragma once
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "probe.cuh"

#define FULL 0xffffffff

#define SWEEP(name, shuffle)                                                                         \
    PROBE(name##_any_operand, whole_warps) {                                                         \
        const int operands[] = {0, 1, 3, 8, 16, 21, 31, 32, 33, 47, 64, -1, -20};                    \
        for (int operand : operands) {                                                               \
            t.keep(shuffle(FULL, t.value, operand));                                                 \
            for (int width = 1; width <= 32; width *= 2) t.keep(shuffle(FULL, t.value, operand, width)); \
        }                                                                                            \
        return t.digest;                                                                             \
    }                                                                                                \
    PROBE(width_##name, whole_warps) {                                                               \
        for (int width = 1; width <= 32; width *= 2) t.keep(shuffle(FULL, t.value, t.value % 32, width)); \
        return t.digest;                                                                             \
    }
SWEEP(shfl, __shfl_sync)
SWEEP(shfl_up, __shfl_up_sync)
SWEEP(shfl_down, __shfl_down_sync)
SWEEP(shfl_xor, __shfl_xor_sync)

struct Metres {
    float length;
    __device__ operator float() const { return length; }
};
struct Wrapped {
    __half inner;
    __device__ operator __half() const { return inner; }
};
struct Pair {
    int a, b;
};
enum Colour { red, green, blue };

// A project's own overload, which the translation must keep beside the others.
__device__ inline Pair __shfl_xor_sync(unsigned mask, Pair pair, int flip, int width) {
    return {__shfl_xor_sync(mask, pair.a, flip, width), __shfl_xor_sync(mask, pair.b, flip, width)};
}

template <class T> __device__ T from_bits(unsigned bits) {
    T value;
    memcpy(static_cast<void*>(&value), &bits, sizeof(T));
    return value;
}

PROBE(width_shuffled_types, whole_warps) {
    const unsigned long long wide = 1ull * t.value * t.value;
    t.keep(__shfl_xor_sync(FULL, wide, 5, 32));
    t.keep(__shfl_up_sync(FULL, -long(wide >> 1), 2, 16));
    t.keep(__shfl_down_sync(FULL, double(t.value) / 3, 7, 32));
    t.keep(__shfl_sync(FULL, float(t.value), 9, 8));
    t.keep(__shfl_xor_sync(FULL, short(t.value), 1, 32));
    t.keep(__shfl_xor_sync(FULL, (unsigned char)t.value, 2, 32));
    t.keep(__shfl_xor_sync(FULL, t.value % 2 == 0, 3, 32));
    t.keep(__shfl_xor_sync(FULL, Colour(t.value % 3), 4, 32));
    t.keep(__shfl_xor_sync(FULL, Metres{float(t.rank)}, 6, 32));
    t.keep(__shfl_xor_sync(FULL, Pair{int(t.rank), int(t.value)}, 7, 32));
    t.keep(__shfl_xor_sync(FULL, Wrapped{from_bits<__half>(t.value)}, 8, 32));
    t.keep(__shfl_down_sync(FULL, from_bits<__half>(t.value), 1, 32));
    t.keep(__shfl_up_sync(FULL, from_bits<__half2>(t.value), 1, 32));
    t.keep(__shfl_sync(FULL, from_bits<__nv_bfloat16>(t.value), 3, 4));
    t.keep(__shfl_xor_sync(FULL, from_bits<__nv_bfloat162>(t.value), 9, 32));
    return t.digest;
}

PROBE(warp_size, any_size) { return warpSize; }

PROBE(butterfly_sum, whole_warps) {
    unsigned sum = t.value;
    for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(FULL, sum, distance);
    return sum;
}

PROBE(ballot, any_size) { return __ballot_sync(FULL, t.value & 4); }
PROBE(active_lanes, any_size) { return __activemask(); }

__device__ inline void keep_votes(Thread& t, unsigned mask) {
    const int predicates[] = {0, 7, int(t.value & 8), t.rank < 32, t.rank != 37, t.rank == 70, t.lane < 16};
    for (int predicate : predicates) {
        t.keep<unsigned>(__ballot_sync(mask, predicate) & mask);
        t.keep(__any_sync(mask, predicate));
        t.keep(__all_sync(mask, predicate));
        t.keep(__uni_sync(mask, predicate));
    }
}

__device__ inline void keep_matches(Thread& t, unsigned mask) {
    int same;
    t.keep<unsigned>(__match_any_sync(mask, t.value % 5));
    t.keep<unsigned>(__match_any_sync(mask, (1ull * (t.value % 3) << 40) + t.lane % 2));
    t.keep<unsigned>(__match_any_sync(mask, t.value % 2 ? 0.0f : -0.0f));
    t.keep<unsigned>(__match_any_sync(mask, from_bits<float>(0x7fc00000 + t.value % 2)));
    t.keep<unsigned>(__match_all_sync(mask, t.rank / 32, &same) & t.warp_mask);
    t.keep(same);
    t.keep<unsigned>(__match_all_sync(mask, t.rank == 35 ? 1.5 : 2.5, &same) & t.warp_mask);
    t.keep(same);
}

__device__ inline void keep_reductions(Thread& t, unsigned mask) {
    t.keep(__reduce_add_sync(mask, t.value));
    t.keep(__reduce_min_sync(mask, t.value));
    t.keep(__reduce_max_sync(mask, t.value));
    t.keep(__reduce_add_sync(mask, int(t.value)));
    t.keep(__reduce_min_sync(mask, int(t.value)));
    t.keep(__reduce_max_sync(mask, int(t.value)));
    t.keep(__reduce_and_sync(mask, ~(1u << t.value % 32)));
    t.keep(__reduce_or_sync(mask, 1u << t.value % 32));
    t.keep(__reduce_xor_sync(mask, t.value));
}

// Each family under a full mask, side by side under several masks, in branches, and after exits.
#define UNDER_MASKS(name)                                                        \
    PROBE(name##_full, any_size) {                                               \
        keep_##name(t, FULL);                                                    \
        return t.digest;                                                         \
    }                                                                            \
    PROBE(name##_side_by_side, any_size) {                                       \
        keep_##name(t, 0xffu << (t.lane & 24) & t.warp_mask);                    \
        keep_##name(t, __match_any_sync(FULL, t.value % 3));                     \
        return t.digest;                                                         \
    }                                                                            \
    PROBE(name##_diverged, any_size) {                                           \
        const unsigned taken = __ballot_sync(FULL, t.value % 3 == 0);            \
        if (t.value % 3 == 0) keep_##name(t, taken);                             \
        else keep_##name(t, ~taken & t.warp_mask);                               \
        if (t.rank / 32 == 1) keep_##name(t, FULL);                              \
        return t.digest;                                                         \
    }                                                                            \
    PROBE(name##_after_exits, any_size) {                                        \
        const unsigned staying = __ballot_sync(FULL, t.value % 4 != 1);          \
        if (t.value % 4 == 1) return 0;                                          \
        keep_##name(t, staying);                                                 \
        return t.digest;                                                         \
    }
UNDER_MASKS(votes)
UNDER_MASKS(matches)
UNDER_MASKS(reductions)

PROBE(match_all_names_only_present_lanes, any_size) {
    int same;
    return __match_all_sync(FULL, 1, &same);
}

PROBE(shuffle_in_branch, any_size) {
    const unsigned taken = __ballot_sync(FULL, t.value & 2);
    if (t.value & 2) return __shfl_sync(taken, t.value, __ffs(taken) - 1);
    return 0;
}

// Lanes leave the loop one by one, and the two warps of a wavefront at different times.
PROBE(shrinking_loop, any_size) {
    unsigned mask = t.warp_mask;
    for (unsigned left = t.value % 4 + t.rank / 32;; --left) {
        mask = __ballot_sync(mask, left > 0) & mask;
        if (left == 0) break;
        t.keep(__shfl_sync(mask, t.value + left, __ffs(mask) - 1));
    }
    t.keep<unsigned>(__ballot_sync(FULL, t.digest & 16));
    return t.digest;
}

PROBE(width_exchange_through_memory, whole_warps) {
    __shared__ unsigned slots[96];
    if (t.lane % 2) slots[t.rank] = t.value;
    else slots[t.rank] = ~t.value;
    __syncwarp();
    return slots[t.rank ^ 17];
}
