# Warp functions, as --warp 32 supplies them. hipify/rules/warp picks the header for each file's mode.
version: 1
library: device
functions:
  __shfl_sync: {hip: hipify_shfl_sync, support: warp32}
  __shfl_up_sync: {hip: hipify_shfl_up_sync, support: warp32}
  __shfl_down_sync: {hip: hipify_shfl_down_sync, support: warp32}
  __shfl_xor_sync: {hip: hipify_shfl_xor_sync, support: warp32}
  __ballot_sync: {hip: hipify_ballot_sync, support: warp32}
  __any_sync: {hip: hipify_any_sync, support: warp32}
  __all_sync: {hip: hipify_all_sync, support: warp32}
  __uni_sync: {hip: hipify_uni_sync, support: warp32}
  __match_any_sync: {hip: hipify_match_any_sync, support: warp32}
  __match_all_sync: {hip: hipify_match_all_sync, support: warp32}
  __reduce_add_sync: {hip: hipify_reduce_add_sync, support: warp32}
  __reduce_min_sync: {hip: hipify_reduce_min_sync, support: warp32}
  __reduce_max_sync: {hip: hipify_reduce_max_sync, support: warp32}
  __reduce_and_sync: {hip: hipify_reduce_and_sync, support: warp32}
  __reduce_or_sync: {hip: hipify_reduce_or_sync, support: warp32}
  __reduce_xor_sync: {hip: hipify_reduce_xor_sync, support: warp32}
  __syncwarp: {hip: hipify_syncwarp, support: warp32}
  __shfl: {hip: hipify_shfl, support: warp32}
  __shfl_up: {hip: hipify_shfl_up, support: warp32}
  __shfl_down: {hip: hipify_shfl_down, support: warp32}
  __shfl_xor: {hip: hipify_shfl_xor, support: warp32}
  __ballot: {hip: hipify_ballot, support: warp32}
  __any: {hip: hipify_any, support: warp32}
  __all: {hip: hipify_all, support: warp32}
  __activemask: {hip: hipify_activemask, support: warp32}
constants:
  warpSize: {hip: warpSize, advice: "With --warp 32 it becomes HIPIFY_WARP_SIZE, which is 32."}
