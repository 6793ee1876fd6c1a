import pytest

HEAD = "#include <cstdio>\n#include <ctime>\n"
SUPPORT = "std_device_functions.h"


@pytest.mark.parametrize(
    "code",
    [
        'template <class T> __device__ void show(T value) { std::printf("%d", value); }',
        '#define SHOW() std::printf("here")',
        "using std::printf;",
    ],
)
def test_device_code_macros_and_using_declarations_get_the_header(port, code):
    assert SUPPORT in port(HEAD + code).text


def test_host_code_and_the_global_names_do_not(port):
    assert (
        SUPPORT not in port(HEAD + 'void f() { std::printf("a"); } __global__ void k() { printf("a"); }').text
    )


@pytest.mark.parametrize("release", ["rocm", "rocm57"])
def test_it_compiles(port, request, release):
    body = '{ std::printf("%ld", long(std::clock())); }'
    result = port(f"{HEAD}__global__ void k() {body}\nvoid f() {body}\n")
    request.getfixturevalue(release).compile(result.path(), "-Wall", "-Wextra", "-Werror")


@pytest.mark.parametrize("release", ["rocm", "rocm57"])
def test_checked_access_traps_on_the_device(port, request, release):
    body = "(std::array<int, 2> a, std::optional<int> i, int* p) { *p = a.at(i.value()); }"
    head = "#include <array>\n#include <optional>\n"
    assert "std_checks" not in port(f"{head}void f{body}\n").text
    result = port(f"{head}__global__ void k{body}\nvoid f{body}\n")
    flags = ("-std=c++17", "-O1", "-S", "-o", "-")
    compile_ = request.getfixturevalue(release).compile
    assert "s_trap" in compile_(result.path(), "--cuda-device-only", *flags).stdout
    assert "__throw_out_of_range_fmt" in compile_(result.path(), "--cuda-host-only", *flags).stdout


def test_a_kernel_may_take_a_span(port, rocm):
    ported = port("#include <span>\n__global__ void k(std::span<int> s, int i) { s[i] = 1; }\n")
    assert "std_checks" in ported.text
    rocm.compile(ported.path(), "-std=c++20", "-c", "-o", ported.out / "a.o")
