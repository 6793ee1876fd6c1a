# Written by hand: NVIDIA's libraries that nothing in ROCm replaces call for call.
# Each draws one finding, at its include.
version: 1
library: other
title: NVIDIA library
headers:
  npp.h: &npp {advice: Port the NPP calls to RPP (ROCm Performance Primitives) or MIVisionX.}
  nppcore.h: *npp
  nppdefs.h: *npp
  nppi*.h: *npp
  npps*.h: *npp
  nvml.h: {advice: Port the NVML calls to AMD SMI (amd_smi/amdsmi.h).}
  dcgm_*.h: {advice: Port the DCGM calls to the ROCm Data Center tool (RDC).}
  cupti*.h: &cupti {advice: Port the CUPTI calls to rocprofiler-sdk.}
  nvperf_*.h: *cupti
  generated_cuda*_meta.h: *cupti
  generated_nvtx_meta.h: *cupti
  cutlass/*: &cutlass {advice: "Port the CUTLASS or CuTe code to Composable Kernel, rocWMMA or hipBLASLt."}
  cute/*: *cutlass
  optix*.h: {advice: Port the OptiX code to HIP RT.}
  NvInfer*.h: &tensorrt {advice: Port the TensorRT code to MIGraphX.}
  NvOnnx*.h: *tensorrt
  nvjpeg*.h: {advice: Port the nvJPEG calls to rocJPEG.}
  nvcuvid.h: &video {advice: Port the video decoding to rocDecode.}
  cuviddec.h: *video
  nvEncodeAPI.h: {advice: Port the video encoding to AMF or VA-API.}
  cufile.h: {advice: Port the GPUDirect Storage calls to hipFile.}
  cutensor*.h: {advice: Port the cuTENSOR calls to hipTensor.}
  cusparseLt.h: {advice: Port the cuSPARSELt calls to hipSPARSELt.}
  cudss.h: {advice: Port the cuDSS calls to hipSOLVER's sparse solvers or rocALUTION.}
  amgx_c.h: {advice: Port the AmgX calls to rocALUTION.}
  cublasmp.h: &distributed {advice: Port the distributed linear algebra to SLATE.}
  cusolverMp.h: *distributed
  cublasdx.hpp: {advice: Port the cuBLASDx code to rocWMMA or Composable Kernel.}
  cufftdx.hpp: {advice: "Call hipFFT from the host, with callbacks for fused work."}
  custatevec.h: &quantum {advice: ROCm has no cuQuantum; hipTensor does tensor contractions.}
  cutensornet.h: *quantum
  nvshmem*.h: {advice: Port the NVSHMEM calls to rocSHMEM.}
  nvcomp.h*: &nvcomp {advice: Port the nvCOMP calls to hipCOMP.}
  nvcomp/*: *nvcomp
  nvgraph.h: {advice: Port the nvGRAPH calls to hipGRAPH.}
  nvJitLink.h: &jit {advice: Link LLVM bitcode with hipRTC's hiprtcLink functions.}
  nvFatbin.h: *jit
  fatbinary_section.h: *jit
  nvvm.h: &ptx {advice: "AMD GPUs do not run PTX; compile source with hipRTC, or LLVM IR with Comgr."}
  nvPTXCompiler.h: *ptx
  nv_decode.h: {advice: Demangle with abi::__cxa_demangle.}
  cudadebugger.h: {advice: Port the debugger calls to ROCdbgapi.}
  gdrapi.h: {advice: "Drop GDRCopy: with a large BAR, the host can reach AMD device memory directly."}
  cudla.h: {advice: AMD GPUs have no such accelerator; run the model with MIGraphX.}
  nvscibuf.h: &nvsci {advice: Share memory and semaphores through HIP's external resource functions.}
  nvscisync.h: *nvsci
