#include "checker.h"

#include <cstdio>
#include <vector>

#include "pg/kernels.h"

using pg::DataType;
using pg::Tensor;

Tensor Checker::make(size_t count, DataType type, const Pattern& pattern) {
  const Tensor tensor = tensors_.emplace_back().as(count, type);
  fill(tensor, pattern);
  return tensor;
}

Tensor Checker::zeros(size_t count, DataType type) {
  return make(count, type, [](size_t) { return 0; });
}

void Checker::fill(Tensor tensor, const Pattern& pattern) {
  std::vector<double> values(tensor.count);
  for (size_t i = 0; i < values.size(); ++i) values[i] = pattern(i);
  const Tensor doubles = doubles_.as(tensor.count, DataType::float64);
  PG_CHECK(cudaMemcpyAsync(doubles.data, values.data(), doubles.bytes(), cudaMemcpyHostToDevice, stream_));
  pg::from_float64(doubles, tensor, stream_);
  PG_CHECK(cudaStreamSynchronize(stream_));
}

void Checker::expect(Tensor tensor, const Pattern& pattern) {
  // The elements, then their sum as the GPU's warps computed it.
  std::vector<double> values(tensor.count + 1);
  const Tensor doubles = doubles_.as(values.size(), DataType::float64);
  pg::to_float64(tensor, doubles.slice(0, tensor.count), stream_);
  pg::sum(tensor, doubles.slice(tensor.count, 1), stream_);
  PG_CHECK(cudaMemcpyAsync(values.data(), doubles.data, doubles.bytes(), cudaMemcpyDeviceToHost, stream_));
  PG_CHECK(cudaStreamSynchronize(stream_));

  double expected_sum = 0;
  for (size_t i = 0; i < tensor.count; ++i) {
    const double expected = pattern(i);
    expect(values[i] == expected);
    expected_sum += expected;
  }
  expect(values.back() == expected_sum);
  tally_.compared += tensor.count;
  tally_.checksum += values.back();
}

void Checker::report(const std::string& title) {
  Tally total;
  for (const Tally& tally : world_.all_gather(tally_)) {
    total.compared += tally.compared;
    total.wrong += tally.wrong;
    total.checksum += tally.checksum;
  }
  if (world_.rank() == 0) {
    std::printf("%-4s %-27s %8zu values, sum %.0f\n", total.wrong ? "FAIL" : "ok", title.c_str(), total.compared,
                total.checksum);
    std::fflush(stdout);
  }
  all_passed_ = all_passed_ && total.wrong == 0;
  tally_ = {};
  tensors_.clear();
}
