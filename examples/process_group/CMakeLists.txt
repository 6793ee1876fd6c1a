# Builds the CUDA original. The translation is built from hipify.toml.
cmake_minimum_required(VERSION 3.20)

# The halo exchange's acquire and release instructions need sm_70 or later.
set(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "The GPUs to build for")
project(process_group LANGUAGES CXX CUDA)

option(PG_WITH_NCCL "Build the NCCL backend" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
find_package(CUDAToolkit REQUIRED)

add_library(process_group STATIC
  src/halo.cu
  src/host_group.cpp
  src/ipc.cpp
  src/nccl_group.cpp
  src/pack.cu
  src/process_group.cpp
  src/reduce.cu
  src/world.cpp
)
target_include_directories(process_group PUBLIC include)
target_compile_definitions(process_group PUBLIC PG_WITH_NCCL=$<BOOL:${PG_WITH_NCCL}>)
target_link_libraries(process_group PUBLIC CUDA::cudart_static)

if(PG_WITH_NCCL)
  find_path(NCCL_INCLUDE_DIR nccl.h REQUIRED)
  find_library(NCCL_LIBRARY NAMES nccl libnccl.so.2 REQUIRED)
  target_include_directories(process_group PRIVATE ${NCCL_INCLUDE_DIR})
  target_link_libraries(process_group PRIVATE ${NCCL_LIBRARY})
endif()

add_executable(selftest selftest/checker.cpp selftest/main.cpp)
target_link_libraries(selftest PRIVATE process_group)
