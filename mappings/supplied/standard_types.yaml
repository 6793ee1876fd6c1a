# libcu++ gives C++17 these types, which the standard library has only from C++20 and C++23.
version: 1
library: libcudacxx
headers:
  cuda/std/mdspan: {support: mdspan}
  cuda/std/span: {support: span}
types:
  cuda::std::identity: {hip: hipify_std::identity, support: identity}
  cuda::std::span: {hip: hipify_std::span, support: span}
  cuda::std::mdspan: {hip: hipify_std::mdspan, support: mdspan}
  cuda::std::extents: {hip: hipify_std::extents, support: mdspan}
  cuda::std::dextents: {hip: hipify_std::dextents, support: mdspan}
  cuda::std::dims: {hip: hipify_std::dims, support: mdspan}
  cuda::std::layout_left: {hip: hipify_std::layout_left, support: mdspan}
  cuda::std::layout_right: {hip: hipify_std::layout_right, support: mdspan}
  cuda::std::layout_stride: {hip: hipify_std::layout_stride, support: mdspan}
  cuda::std::default_accessor: {hip: hipify_std::default_accessor, support: mdspan}
functions:
  cuda::std::submdspan: {advice: Make the smaller view by hand with layout_stride.}
constants:
  cuda::std::dynamic_extent: {hip: hipify_std::dynamic_extent, support: span}
  cuda::std::full_extent: {advice: Make the smaller view by hand with layout_stride.}
