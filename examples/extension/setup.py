from setuptools import setup

from hipify.setuptools import BuildExtension, CudaExtension

setup(
    ext_modules=[
        CudaExtension(
            "vecmath._native",
            ["csrc/module.cpp", "csrc/dot.cu"],
            extra_compile_args={"cxx": ["-Wall"], "nvcc": ["-O3", "-lineinfo", "--expt-relaxed-constexpr"]},
        )
    ],
    cmdclass={"build_ext": BuildExtension},
)
