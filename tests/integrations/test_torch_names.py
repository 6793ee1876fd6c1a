import re
import subprocess
import sys

import pytest
from torch_support import installed_torch, torch_headers

import hipify
from hipify.options import Options
from hipify.tables import load_tables

USES_TORCH = "#include <torch/extension.h>\n"


def body(ported, name="a.cu"):
    return ported[name].rpartition("#line 1\n")[2].removeprefix(USES_TORCH)


@pytest.mark.parametrize(
    ("header", "v1", "v2"),
    [
        ("ATen/cuda/CUDAContext.h", "ATen/hip/HIPContext.h", None),
        ("ATen/cuda/ATenCUDAGeneral.h", "ATen/hip/ATenHIPGeneral.h", None),
        ("ATen/cuda/detail/IndexUtils.cuh", "ATen/hip/detail/IndexUtils.cuh", None),
        ("ATen/native/sparse/cuda/SparseCUDABlas.h", "ATen/native/sparse/hip/SparseHIPBlas.h", None),
        ("c10/cuda/impl/cuda_cmake_macros.h", "c10/hip/impl/hip_cmake_macros.h", None),
        ("THC/THCAtomics.cuh", "THH/THHAtomics.cuh", None),
        ("torch/csrc/cuda/nccl.h", "torch/csrc/cuda/nccl.h", None),
        ("ATen/CUDAFunctions.h", "ATen/CUDAFunctions.h", None),
        ("c10/cuda/CUDAGuard.h", "ATen/hip/impl/HIPGuardImplMasqueradingAsCUDA.h", "c10/hip/HIPGuard.h"),
        ("c10/cuda/CUDAStream.h", "ATen/hip/impl/HIPStreamMasqueradingAsCUDA.h", "c10/hip/HIPStream.h"),
    ],
)
def test_headers(port, header, v1, v2):
    for generation, expected in (("v1", v1), ("v2", v2 or v1), ("off", header)):
        ported = port({"a.cpp": f'#include <{header}>\n#include "{header}"\n'}, torch=generation)
        assert ported.text == f'#include <{expected}>\n#include "{expected}"\n'
        assert ported.codes == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("at::cuda::CUDAGuard guard(d);", "at::hip::HIPGuardMasqueradingAsCUDA guard(d);"),
        (
            "auto s = c10::cuda::getStreamFromPool();",
            "auto s = c10::hip::getStreamFromPoolMasqueradingAsCUDA();",
        ),
        (
            "using namespace at::cuda; CUDAStream s;",
            "using namespace at::cuda; HIPStreamMasqueradingAsCUDA s;",
        ),
        (
            "namespace ac = at::cuda; ac::CUDAStream s;",
            "namespace ac = at::cuda; ac::HIPStreamMasqueradingAsCUDA s;",
        ),
        ("namespace c10 { cuda::CUDAStream s; }", "namespace c10 { hip::HIPStreamMasqueradingAsCUDA s; }"),
        ("auto x = c10::cuda::compat::exp(1.f);", "auto x = c10::hip::compat::exp(1.f);"),
        ("auto a = CUDACachingAllocator::get();", "auto a = HIPCachingAllocatorMasqueradingAsCUDA::get();"),
        ("auto p = CUDACachingAllocator::raw_alloc(1);", "auto p = HIPCachingAllocator::raw_alloc(1);"),
        ("#define CHECKED(x) C10_CUDA_CHECK(x)", "#define CHECKED(x) C10_HIP_CHECK(x)"),
        (
            "template <class T> void f(std::vector<c10::cuda::CUDAStream>);",
            "template <class T> void f(std::vector<c10::hip::HIPStreamMasqueradingAsCUDA>);",
        ),
        (
            "namespace c10 { namespace cuda { class CUDAStream; } }",
            "namespace c10 { namespace hip { class HIPStreamMasqueradingAsCUDA; } }",
        ),
        ("auto p = at::cuda::getCurrentDeviceProperties(); at::cuda::CUDAEvent e;", None),
        ("auto s = pool.getStreamFromPool(); other::CUDAStream t; other::cuda::CUDAGuard g;", None),
        ("struct CUDAGuard {}; CUDAGuard own;", None),
        ('auto text = "CUDAGuard"; // CUDAStream', None),
    ],
)
def test_only_the_first_generation_renames(port, old, new):
    assert body(port(f"{USES_TORCH}{old}\n", torch="v1")) == f"{new or old}\n"
    assert body(port(f"{USES_TORCH}{old}\n", torch="v2")) == f"{old}\n"


def test_a_qualified_name_is_pytorchs_beside_the_projects_own(port):
    ported = port(
        f"{USES_TORCH}namespace my {{ struct CUDAStream {{}}; }}\nat::cuda::CUDAStream s;\n", torch="v1"
    )
    assert body(ported) == "namespace my { struct CUDAStream {}; }\nat::hip::HIPStreamMasqueradingAsCUDA s;\n"


@pytest.mark.parametrize("generation", ["v1", "v2"])
def test_a_project_without_pytorch_is_unaffected(port, generation):
    text = '#include "torch/flame.h"\n#ifdef USE_CUDA\nCUDAStream s = getStreamFromPool();\n#endif\n'
    ported = port({"a.cpp": text, "include/torch/flame.h": "int flame;\n"}, torch=generation)
    assert (ported.text, ported.codes) == (text, [])


def test_use_cuda_changes_only_where_pytorch_is_included(port):
    guarded = "#ifdef USE_CUDA\nint gpu;\n#endif\n"
    ported = port({"binding.cpp": f'{USES_TORCH}#include "core.h"\n{guarded}', "core.h": guarded})
    assert "#ifdef USE_ROCM" in ported["binding.cpp"]
    assert ported["core.h"] == guarded
    assert ported.lines("HIP150") == [3]


@pytest.mark.parametrize(
    "text",
    [
        "#if defined(USE_CUDA)\nint nvidia;\n#elif defined(USE_ROCM)\nint amd;\n#endif\n",
        "#define USE_CUDA\n#ifdef USE_CUDA\n#endif\n",
        "enum Backend { USE_CPU, USE_CUDA };\n",
    ],
)
def test_use_cuda_stays_where_it_is_the_projects(port, text):
    assert port({"a.cpp": USES_TORCH + text}).text == USES_TORCH + text


def test_pytorchs_own_tree_keeps_its_headers_and_names(port):
    files = {
        "torch/a.cpp": "#include <c10/cuda/CUDAStream.h>\n#include <ATen/ops/generated.h>\n"
        "c10::cuda::CUDAStream s;\n",
        "c10/cuda/CUDAStream.h": "#define C10_CUDA_IMPORT\nnamespace c10::cuda { class CUDAStream {}; }\n",
        "torch/b.cpp": "#ifdef USE_CUDA\n#endif\n",
    }
    ported = port(files, torch="v1")
    assert ported["torch/a.cpp"] == files["torch/a.cpp"]
    assert ported["torch/b.cpp"] == "#ifdef USE_ROCM\n#endif\n"


def test_a_bundled_libtorch_gives_way_to_the_rocm_one(port):
    bundled = dict.fromkeys(["libtorch/include/ATen/ATen.h", "libtorch/include/c10/cuda/CUDAGuard.h"], "")
    assert (
        port({"a.cpp": "#include <c10/cuda/CUDAGuard.h>\n", **bundled}).text
        == "#include <c10/hip/HIPGuard.h>\n"
    )


def test_a_name_that_pytorchs_headers_may_declare_is_no_error(port):
    ported = port(f"{USES_TORCH}#include <ATen/cudnn/Handle.h>\nauto x = cudaSomethingOfTorchs;\n")
    assert [(f.code, f.severity.value) for f in ported.findings] == [
        ("HIP101", "error"),
        ("HIP103", "warning"),
    ]


@pytest.mark.parametrize(
    ("version", "guard"), [("1.0.0", "ATen/hip/impl"), ("2.0.0", "c10/hip"), (None, "c10/hip")]
)
def test_auto_reads_the_installed_torch_without_importing_it(tmp_path, make_tree, version, guard):
    files = {
        "src/a.cpp": "#include <c10/cuda/CUDAGuard.h>\n",
        "site/torch/__init__.py": "raise SystemExit(9)",
    }
    if version:
        files["site/torch/utils/hipify/version.py"] = f"__version__ = '{version}'\n"
    make_tree(tmp_path, files)
    script = "import sys, hipify; sys.path.insert(0, 'site'); hipify.translate('src', 'out')"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert (tmp_path / "out/a.cpp").read_text().startswith(f"#include <{guard}/")


def test_a_users_table_can_move_a_folder(port, tmp_path):
    table = tmp_path / "table.yaml"
    table.write_text('version: 1\nheaders:\n  "lib/cuda/*_cuda*": "lib/rocm/*_rocm*"\n')
    ported = port({"a.cpp": "#include <lib/cuda/x/y_cuda.h>\n"}, mappings=[table])
    assert ported.text == "#include <lib/rocm/x/y_rocm.h>\n"
    table.write_text('version: 1\nheaders:\n  "lib/*": "lib/*/*"\n')
    with pytest.raises(hipify.HipifyError, match=r"table\.yaml:3: each `\*`"):
        port("", mappings=[table])


def test_every_gpu_header_of_pytorch_goes_where_pytorch_puts_it():
    from_torch = installed_torch("torch.utils.hipify.hipify_python")
    include, tables = torch_headers(), load_tables(Options(torch="v2"))
    names = [
        str(path.relative_to(include)) for top in ("ATen", "c10") for path in (include / top).rglob("*.*h")
    ]
    names = [name for name in names if "/cuda/" in name]
    assert len(names) > 150
    assert {name: tables.header(name).hip for name in names} == {
        name: from_torch.get_hip_file_path(name) for name in names
    }


def test_the_first_generation_names_what_pytorch_declares():
    """Today's headers still have the CUDA names, and the wrappers for code that was ported before."""
    include, tables = torch_headers(), load_tables(Options(torch="v1"))
    headers = [*(include / "c10/cuda").glob("*.h"), *(include / "ATen/hip/impl").glob("*.h")]
    words = set(re.findall(r"\w+", "".join(path.read_text() for path in headers)))
    entries = [entry for entry in tables.entries() if entry.library == "torch" and entry.name != "USE_CUDA"]
    assert {part for entry in entries for part in entry.name.split("::")} <= words
    targets = {part for entry in entries for part in entry.target.split("::") if "Masquerading" in part}
    wrappers = {word for word in words if re.fullmatch(r"\w+MasqueradingAsCUDA", word)}
    # The last two have no CUDA name of their own: they are what the others are built from.
    assert targets == wrappers - {"HIPAllocatorMasqueradingAsCUDA", "HIPGuardImplMasqueradingAsCUDA"}
