import pytest

HEAD = "#include <cuda.h>\n#include <cuda_runtime.h>\n"
OPEN = "cudaIpcOpenMemHandle(p, h, cudaIpcMemLazyEnablePeerAccess);"


@pytest.mark.parametrize(
    "code",
    [
        "void f(int* fd, CUmemGenericAllocationHandle h) { cuMemExportToShareableHandle(fd, h, {}, 0); }",
        "template <class D> void f(D* data, void* p) { cudaMemPoolExportPointer(data, p); }",
        "#define EXPORT(data, p) cudaMemPoolExportPointer(data, p)",
    ],
)
def test_handles_and_pools_need_rocm_6_2(port, code):
    assert port(HEAD + code, rocm=(6, 1)).lines("HIP703") == [3]
    assert "HIP703" not in port(HEAD + code, rocm=(6, 2)).codes


def test_the_ipc_mode_is_noted_once_a_file(port):
    result = port(f"{HEAD}void f(void** p, cudaIpcMemHandle_t h) {{\n{OPEN}\n{OPEN}\n}}")
    assert [(finding.code, finding.line, finding.severity) for finding in result.findings] == [
        ("HIP704", 4, "note")
    ]


def test_no_note_for_code_that_sets_the_mode_or_shares_only_events(port):
    sets = (
        f'void f(void** p, cudaIpcMemHandle_t h) {{ setenv("HSA_ENABLE_IPC_MODE_LEGACY", "0", 0); {OPEN} }}'
    )
    assert not port(HEAD + sets).findings
    assert not port(
        HEAD + "void f(cudaEvent_t* e, cudaIpcEventHandle_t h) { cudaIpcOpenEventHandle(e, h); }"
    ).findings
