#pragma once

#include <vector>

#include "pg/tensor.h"

namespace pg {

// Copies the bytes of `parts` into `flat`, end to end.
void pack(const std::vector<Tensor>& parts, Tensor flat, cudaStream_t stream);
// The reverse of `pack`.
void unpack(Tensor flat, const std::vector<Tensor>& parts, cudaStream_t stream);

// Reduces a matrix with rows of `width` elements down its columns: those from `first` on, into `output`.
void reduce_rows(Tensor rows, size_t width, size_t first, Tensor output, ReduceOp op, cudaStream_t stream);

// Copies elements between a tensor of any type and one of float64.
void from_float64(Tensor input, Tensor output, cudaStream_t stream);
void to_float64(Tensor input, Tensor output, cudaStream_t stream);

// Writes the sum of the elements to `total`, which is one float64. The order of the additions is fixed.
void sum(Tensor input, Tensor total, cudaStream_t stream);

}  // namespace pg
