# The wheels that the tables are derived from. A new release is one more entry.

# Oldest first. The wheels of one toolkit are unpacked into one include folder.
cuda:
  "11":
    - nvidia-cuda-runtime-cu11==11.8.89
    - nvidia-cuda-nvcc-cu11==11.8.89
    - nvidia-cuda-cccl-cu11==11.8.89.post1
    - nvidia-cuda-nvrtc-cu11==11.8.89
    - nvidia-nvtx-cu11==11.8.86
    - nvidia-cublas-cu11==11.11.3.6
    - nvidia-curand-cu11==10.3.0.86
    - nvidia-cufft-cu11==10.9.0.58
    - nvidia-cusparse-cu11==11.7.5.86
    - nvidia-cusolver-cu11==11.4.1.48
    - nvidia-cudnn-cu11==8.9.6.50
  "12":
    - nvidia-cuda-runtime-cu12==12.9.79
    - nvidia-cuda-nvcc-cu12==12.9.86
    - nvidia-cuda-cccl-cu12==12.9.27
    - nvidia-cuda-nvrtc-cu12==12.9.86
    - nvidia-nvtx-cu12==12.9.79
    - nvidia-cublas-cu12==12.9.3.13
    - nvidia-curand-cu12==10.3.10.19
    - nvidia-cufft-cu12==11.4.1.4
    - nvidia-cusparse-cu12==12.5.10.65
    - nvidia-cusolver-cu12==11.7.5.82
  "13":
    - nvidia-cuda-runtime==13.5.76
    - nvidia-cuda-crt==13.5.79
    - nvidia-cuda-cccl==13.3.5.0.6
    - nvidia-cuda-nvrtc==13.5.79
    - nvidia-cuda-profiler-api==13.5.76
    - nvidia-nvtx==13.5.76
    - nvidia-cublas==13.11.0.59
    - nvidia-curand==10.4.5.76
    - nvidia-cufft==12.5.0.65
    - nvidia-cusparse==12.9.8.2
    - nvidia-cusolver==12.4.2.4
    - nvidia-cudnn-cu13==9.29.0.40
    - nvidia-nccl-cu13==2.32.7

# AMD's Cython bindings declare each release's host API.
bindings:
  "6.2": [hip-python==6.2.0.499.16]
  "6.3": [hip-python==6.3.0.540.30]
  "6.4": [hip-python==6.4.0.549.36]
  "7.0": [hip-python==7.0.0.555.40]
  "7.1": [hip-python==7.1.0.555.40]
  "7.2": [hip-python==7.2.0.562.43]
  "10.0":
    - rocm-bindings-hip==10.0.0.0.1.2
    - rocm-bindings-libraries==10.0.0.0.1.2
    - rocm-bindings-systems==10.0.0.0.1.2

# The NCCL release whose API each ROCm release's RCCL implements.
nccl:
  "5.7": [nvidia-nccl-cu12==2.17.1]
  "6.0": [nvidia-nccl-cu12==2.18.3]
  "6.2": [nvidia-nccl-cu12==2.20.5]
  "6.3": [nvidia-nccl-cu12==2.21.5]
  "6.4": [nvidia-nccl-cu12==2.22.3]
  "7.0": [nvidia-nccl-cu12==2.26.5]
  "7.1": [nvidia-nccl-cu12==2.27.7]
  "7.11": [nvidia-nccl-cu12==2.28.3]
