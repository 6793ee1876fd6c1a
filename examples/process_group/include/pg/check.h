#pragma once

#include <cuda_runtime.h>

#include <stdexcept>
#include <string>

// Throws when a runtime call fails.
#define PG_CHECK(call) ::pg::check((call), #call, __FILE__, __LINE__)

namespace pg {

[[noreturn]] inline void fail(const char* cause, const char* call, const char* file, int line) {
  throw std::runtime_error(std::string(file) + ":" + std::to_string(line) + ": " + call + ": " + cause);
}

inline void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status != cudaSuccess) fail(cudaGetErrorString(status), call, file, line);
}

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace pg
