// Draws normal noise on the GPU, and checks its mean and variance.
#include <curand.h>
#include <stats/moments.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>

static void require(bool succeeded, const char* what) {
  if (succeeded) return;
  std::fprintf(stderr, "could not %s\n", what);
  std::exit(1);
}

int main() {
  const int count = 1 << 20;
  float* values = nullptr;
  float2* sums = nullptr;
  require(cudaMalloc(&values, count * sizeof(float)) == cudaSuccess, "allocate the values");
  require(cudaMalloc(&sums, sizeof(float2)) == cudaSuccess, "allocate the sums");
  require(cudaMemset(sums, 0, sizeof(float2)) == cudaSuccess, "clear the sums");

  curandGenerator_t generator;
  require(curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT) == CURAND_STATUS_SUCCESS, "start");
  require(curandGenerateNormal(generator, values, count, 3, 2) == CURAND_STATUS_SUCCESS, "draw");
  require(stats::add_moments(values, count, sums) == cudaSuccess, "launch");

  float2 total;
  require(cudaMemcpy(&total, sums, sizeof total, cudaMemcpyDeviceToHost) == cudaSuccess, "read the sums");
  const float mean = total.x / count, variance = total.y / count - mean * mean;
  std::printf("mean %.1f, variance %.1f\n", mean, variance);
  return std::fabs(mean - 3) > 0.05f || std::fabs(variance - 4) > 0.05f;
}
