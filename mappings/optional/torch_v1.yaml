# PyTorch before 2.11: its ROCm headers respell c10::cuda, while ATen's at::cuda keeps its name.
# Tensors still call their device `cuda` there, so whatever takes or gives a device must be the wrapper
# from ATen/hip/impl that is named "MasqueradingAsCUDA"; c10::hip's own guards would reject them at run time.
version: 1
library: torch
title: PyTorch
amd: PyTorch for ROCm (before 2.11)
headers:
  c10/cuda/CUDAGuard.h: ATen/hip/impl/HIPGuardImplMasqueradingAsCUDA.h
  c10/cuda/CUDAStream.h: ATen/hip/impl/HIPStreamMasqueradingAsCUDA.h
  c10/cuda/CUDACachingAllocator.h: ATen/hip/impl/HIPCachingAllocatorMasqueradingAsCUDA.h
namespaces:
  c10::cuda: c10::hip
  CUDACachingAllocator: HIPCachingAllocator
types:
  CUDAError: HIPError
  CUDAGuard: HIPGuardMasqueradingAsCUDA
  CUDAMultiStreamGuard: HIPMultiStreamGuardMasqueradingAsCUDA
  CUDAStream: HIPStreamMasqueradingAsCUDA
  CUDAStreamCaptureModeGuard: HIPStreamCaptureModeGuard
  CUDAStreamGuard: HIPStreamGuardMasqueradingAsCUDA
  OptionalCUDAGuard: OptionalHIPGuardMasqueradingAsCUDA
  OptionalCUDAStreamGuard: OptionalHIPStreamGuardMasqueradingAsCUDA
functions:
  CUDACachingAllocator::get: HIPCachingAllocatorMasqueradingAsCUDA::get
  CUDACachingAllocator::recordStream: HIPCachingAllocatorMasqueradingAsCUDA::recordStreamMasqueradingAsCUDA
  getCurrentCUDAStream: getCurrentHIPStreamMasqueradingAsCUDA
  getDefaultCUDAStream: getDefaultHIPStreamMasqueradingAsCUDA
  getStreamFromExternal: getStreamFromExternalMasqueradingAsCUDA
  getStreamFromPool: getStreamFromPoolMasqueradingAsCUDA
  setCurrentCUDAStream: setCurrentHIPStreamMasqueradingAsCUDA
constants:
  C10_CUDA_API: C10_HIP_API
  C10_CUDA_CHECK: C10_HIP_CHECK
  C10_CUDA_CHECK_WARN: C10_HIP_CHECK_WARN
  C10_CUDA_CLEAR_ERROR: C10_HIP_CLEAR_ERROR
  C10_CUDA_ERROR_HANDLED: C10_HIP_ERROR_HANDLED
  C10_CUDA_EXPORT: C10_HIP_EXPORT
  C10_CUDA_IGNORE_ERROR: C10_HIP_IGNORE_ERROR
  C10_CUDA_IMPORT: C10_HIP_IMPORT
  C10_CUDA_KERNEL_LAUNCH_CHECK: C10_HIP_KERNEL_LAUNCH_CHECK
