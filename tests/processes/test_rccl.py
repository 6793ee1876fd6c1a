"""RCCL's two spellings, and which NCCL version each ROCm release has."""

import re

import pytest

from hipify.options import Options
from hipify.tables import load_tables
from hipify.tables.releases import nccl_version
from scripts import generate_rccl_names

HEAD = "#include <nccl.h>\n"
SPLIT = "void f(ncclComm_t c) { ncclCommSplit(c, 0, 0, &c, nullptr); }\n"
BOTH_SPELLINGS = pytest.mark.parametrize("names", ["nccl", "rccl"])


def test_the_table_is_in_step_with_nccls():
    assert generate_rccl_names.TABLE.read_text() == generate_rccl_names.table_text(), "run the script again"
    plain, respelled = load_tables(), load_tables(Options(rccl_names="rccl"))
    api = [entry for entry in plain.entries() if entry.name.startswith("nccl") and entry.hip == entry.name]
    assert len(api) > 60
    for entry in api:
        other = respelled.get(entry.name)
        assert other.hip.startswith("rccl")
        assert other._replace(hip=entry.hip, support=entry.support) == entry


def test_every_respelled_name_means_what_it_meant(port, rocm, tmp_path):
    installed = set(re.findall(r"\w+", (rocm.prefix / "include/rccl/rccl.h").read_text()))
    entries = [e for e in load_tables(Options(rccl_names="rccl")).entries() if e.support == "rccl_names"]
    claims = {
        "constant": "static_assert({0} == {1});",
        "function": "static_assert(&{0} == &{1});",
        "type": "static_assert(__is_same({0}, {1}));",
    }
    old_enough = [entry for entry in entries if entry.name in installed and entry.is_available((5, 4))]
    checks = [claims[entry.kind].format(entry.name, entry.hip) for entry in old_enough]
    assert len(checks) > 50
    result = port(HEAD + "ncclComm_t comm;\n", rccl_names="rccl")
    unit = result.out / "checks.cpp"
    unit.write_text('#include "hipify_support/rccl_names.h"\n#include <rccl/rccl.h>\n' + "\n".join(checks))
    rocm.compile(unit, "--cuda-host-only", "-Wall", "-Wextra", "-Werror", "-Wno-tautological-compare")


def test_bytes_keep_their_sign(port):
    result = port(HEAD + "int types[] = {ncclInt8, ncclChar, ncclUint8};\n", rccl_names="rccl")
    assert "{rcclChar, rcclChar, rcclUint8}" in result.text


def test_the_default_keeps_nccls_names(port):
    result = port(HEAD + "int type = ncclInt8;\n")
    assert "int type = ncclInt8;" in result.text
    assert not (result.out / "hipify_support").exists()


def test_the_projects_own_names_stay(port):
    code = "struct S { int ncclComm; };\nint ncclHelper(S s) { return s.ncclComm; }\n"
    assert code in port(HEAD + code, rccl_names="rccl").text


@pytest.mark.parametrize(
    ("rocm", "nccl"), [((4, 5), (2, 10, 3)), ((5, 7), (2, 17, 1)), ((6, 4), (2, 22, 3)), ((7, 2), (2, 27, 7))]
)
def test_nccl_versions(rocm, nccl):
    assert nccl_version(rocm) == nccl


@BOTH_SPELLINGS
def test_a_call_that_is_too_new_is_reported(port, names):
    assert port(HEAD + SPLIT, rocm=(5, 7), rccl_names=names).lines("HIP102") == [2]
    assert not port(HEAD + SPLIT, rocm=(6, 0), rccl_names=names).findings


@BOTH_SPELLINGS
@pytest.mark.parametrize(
    "guard",
    [
        "#if NCCL_VERSION_CODE >= NCCL_VERSION(2, 18, 0)",
        "#if NCCL_VERSION_CODE >= 21800",
        "#if defined(NCCL_MAJOR) && NCCL_MAJOR == 2 && NCCL_MINOR >= 18",
        "#if NCCL_MAJOR > 2 || NCCL_MINOR > 17\n#define HAS_SPLIT\n#endif\n#ifdef HAS_SPLIT",
    ],
)
def test_a_guard_is_honoured_and_its_branch_translated_for_later_releases(port, names, guard):
    result = port(f"{HEAD}{guard}\n{SPLIT}cudaStream_t stream;\n#endif\n", rocm=(5, 7), rccl_names=names)
    assert not result.findings
    assert guard in result.text
    assert f"{names}CommSplit(" in result.text
    assert "hipStream_t" in result.text


def test_a_guard_that_is_too_weak_does_not_hide_the_call(port):
    assert port(f"{HEAD}#if NCCL_VERSION_CODE >= 21000\n{SPLIT}#endif\n", rocm=(5, 7)).lines("HIP102") == [3]


def test_a_default_that_only_a_newer_nccl_replaces_is_a_guard(port):
    flag = "#define SPLITS 0\n#if NCCL_VERSION_CODE >= 21800\n#undef SPLITS\n#define SPLITS 1\n#endif\n"
    use = f"#if SPLITS\n{SPLIT}#endif\n"
    assert not port(HEAD + flag + use, rocm=(5, 7)).findings
    assert port(HEAD + flag.replace("21800", "21000") + use, rocm=(5, 7)).codes == ["HIP102"]


@BOTH_SPELLINGS
def test_a_weak_symbol_need_not_exist(port, names):
    weak = "#pragma weak ncclCommSplit\n#pragma weak ncclNotYetInvented\n"
    result = port(f"{HEAD}{weak}#pragma weak cudaFree\n", rocm=(5, 7), rccl_names=names)
    assert not result.findings
    assert f"{weak}#pragma weak hipFree\n" in result.text


def test_units_learn_of_bfloat16_as_they_did_from_nccls_header(port, rocm):
    header = HEAD + "#ifndef __CUDA_BF16_TYPES_EXIST__\n#error no bfloat16\n#endif\n"
    result = port({"a.cu": '#include "a.h"\n', "a.h": header})
    rocm.compile(result.path(), "--cuda-device-only", "-fsyntax-only")


def test_code_for_fp8_stays_off_on_every_gpu_unless_its_header_is_included(port, rocm):
    code = "#ifdef __CUDA_FP8_TYPES_EXIST__\n__nv_fp8_e4m3 value;\nint type = ncclFloat8e4m3;\n#endif\n"
    result = port(HEAD + code)
    assert not result.findings
    rocm.compile(result.path(), "--offload-arch=gfx942", "--cuda-device-only", "-fsyntax-only")
    assert "HIP102" in port("#include <cuda_fp8.h>\n" + HEAD + code).codes
