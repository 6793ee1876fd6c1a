#include <hip/hip_runtime.h>
auto older = hipSuccess;
