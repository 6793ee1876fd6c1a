# PyTorch from 2.11: its ROCm headers move, but declare the same names as its CUDA headers.
version: 1
library: torch
title: PyTorch
amd: PyTorch for ROCm (2.11 or newer)
