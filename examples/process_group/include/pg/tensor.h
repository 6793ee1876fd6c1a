#pragma once

#include <cstddef>
#include <memory>

#include "pg/check.h"

namespace pg {

enum class DataType { int8, uint8, int32, int64, float16, bfloat16, float32, float64 };
enum class ReduceOp { sum, product, min, max };

constexpr size_t size_of(DataType type) {
  switch (type) {
    case DataType::int8:
    case DataType::uint8:
      return 1;
    case DataType::float16:
    case DataType::bfloat16:
      return 2;
    case DataType::int32:
    case DataType::float32:
      return 4;
    case DataType::int64:
    case DataType::float64:
      return 8;
  }
  return 0;
}

// A view of contiguous elements in device memory.
struct Tensor {
  void* data;
  size_t count;
  DataType type;

  size_t bytes() const { return count * size_of(type); }

  Tensor slice(size_t first, size_t length) const {
    return {static_cast<char*>(data) + first * size_of(type), length, type};
  }
};

struct DeviceFree {
  void operator()(void* memory) const { (void)cudaFree(memory); }
};

// Device memory that is kept from one use to the next, and grows when it must.
class DeviceBuffer {
 public:
  // The view is valid until the next call.
  Tensor as(size_t count, DataType type) {
    const size_t bytes = count * size_of(type);
    if (bytes > capacity_) {
      void* memory = nullptr;
      PG_CHECK(cudaMalloc(&memory, bytes));
      memory_.reset(memory);
      capacity_ = bytes;
    }
    return {memory_.get(), count, type};
  }

 private:
  std::unique_ptr<void, DeviceFree> memory_;
  size_t capacity_ = 0;
};

}  // namespace pg
