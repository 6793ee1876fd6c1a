#pragma once

#include <deque>
#include <functional>
#include <string>

#include "pg/tensor.h"
#include "pg/world.h"

// The value of each element of a tensor, by its index.
using Pattern = std::function<double(size_t)>;

// Makes tensors, compares them with what they should hold, and reports for all ranks.
class Checker {
 public:
  Checker(pg::World& world, cudaStream_t stream) : world_(world), stream_(stream) {}

  // The tensor lives until the next `report`.
  pg::Tensor make(size_t count, pg::DataType type, const Pattern& pattern);
  pg::Tensor zeros(size_t count, pg::DataType type);
  void fill(pg::Tensor tensor, const Pattern& pattern);
  void expect(pg::Tensor tensor, const Pattern& pattern);
  void expect(bool condition) { tally_.wrong += !condition; }

  // All ranks call it together. Rank 0 prints one line on the checks since the last call.
  void report(const std::string& title);
  bool all_passed() const { return all_passed_; }

 private:
  struct Tally {
    size_t compared = 0;
    size_t wrong = 0;
    double checksum = 0;
  };

  pg::World& world_;
  cudaStream_t stream_;
  std::deque<pg::DeviceBuffer> tensors_;
  pg::DeviceBuffer doubles_;
  Tally tally_;
  bool all_passed_ = true;
};
