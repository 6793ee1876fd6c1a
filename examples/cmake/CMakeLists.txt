cmake_minimum_required(VERSION 3.21)
project(stats LANGUAGES CXX)

find_package(Hipify REQUIRED)
hipify_enable_language()

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)

add_library(stats STATIC src/moments.cu)
target_include_directories(stats PUBLIC include)
target_compile_options(stats PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math -lineinfo>)
target_link_libraries(stats PUBLIC CUDA::cudart)

add_executable(noise src/main.cpp)
target_link_libraries(noise PRIVATE stats CUDA::curand)

hipify_target(stats noise)
