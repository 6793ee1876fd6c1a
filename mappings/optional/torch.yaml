# What both generations of PyTorch's ROCm builds share; torch_v1.yaml or torch_v2.yaml is read after it.
version: 1
library: torch
title: PyTorch
amd: PyTorch for ROCm
headers:
  # The last pattern that fits decides. These keep their names, and show that a file uses PyTorch.
  "torch/*": "torch/*"
  "ATen/*": "ATen/*"
  "c10/*": "c10/*"
  # A ROCm build has a copy of each GPU folder, with `cuda`, `CUDA` and `THC` respelled in its paths.
  "c10/cuda/*": "c10/hip/*"
  "c10/cuda/*CUDA*": "c10/hip/*HIP*"
  "c10/cuda/*cuda*": "c10/hip/*hip*"
  "ATen/cuda/*": "ATen/hip/*"
  "ATen/cuda/*CUDA*": "ATen/hip/*HIP*"
  "ATen/native*/cuda/*": "ATen/native*/hip/*"
  "ATen/native*/cuda/*CUDA*": "ATen/native*/hip/*HIP*"
  "THC/THC*": "THH/THH*"
  "ATen/cudnn/*": {advice: "PyTorch for ROCm wraps MIOpen instead: see <ATen/miopen/Descriptors.h>."}
constants:
  USE_CUDA: USE_ROCM
