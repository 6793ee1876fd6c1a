# Cooperative groups come from a support header: HIP's own lack reductions, scans and most partitions.
version: 1
library: cooperative_groups
title: Cooperative Groups
headers:
  cooperative_groups.h: {support: cooperative_groups}
  cooperative_groups/memcpy_async.h: {support: cooperative_groups}
  cooperative_groups/reduce.h: {support: cooperative_groups}
  cooperative_groups/scan.h: {support: cooperative_groups}
namespaces:
  cooperative_groups: {hip: hipify_cooperative_groups, support: cooperative_groups}
types:
  cooperative_groups::cluster_group: {advice: "AMD GPUs have no clusters. Use a block, or the grid of a cooperative launch."}
functions:
  cooperative_groups::this_cluster: {advice: "AMD GPUs have no clusters. Use a block, or the grid of a cooperative launch."}
  cooperative_groups::reduce_store_async: {advice: "Call reduce, and store the result from one thread."}
  cooperative_groups::reduce_update_async: {advice: "Call reduce, and update the atomic from one thread."}
  cooperative_groups::inclusive_scan_update: {advice: "Call inclusive_scan, update the atomic from the last thread, and shuffle its old value."}
  cooperative_groups::exclusive_scan_update: {advice: "Call exclusive_scan, update the atomic from the last thread, and shuffle its old value."}
