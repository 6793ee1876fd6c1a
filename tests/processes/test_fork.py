import pytest

HEAD = "#include <cuda_runtime.h>\n#include <unistd.h>\n"
CHILD = "if (fork() == 0) { cudaSetDevice(0); _exit(0); }"
COUNT = "cudaGetDeviceCount(&n);"


def program(body, before=""):
    return f"{HEAD}int n; {before}\nint main() {{ {body} }}\n"


@pytest.mark.parametrize(
    ("body", "before", "culprit"),
    [
        (COUNT + CHILD, "", "cudaGetDeviceCount"),
        ("k<int><<<1, 1>>>();" + CHILD, "template <class T> __global__ void k() {}", "k"),
        ("if (n) { cudaFree(0); }" + CHILD, "", "cudaFree"),
        ("outer();" + CHILD, f"void inner() {{ {COUNT} }} void outer() {{ inner(); }}", "outer"),
        ("count<int>();" + CHILD, f"template <class T> void count() {{ {COUNT} }}", "count"),
        ("COUNT();" + CHILD, f"\n#define COUNT() {COUNT}\n", "COUNT"),
        ("Context c;" + CHILD, f"struct Context {{ Context() : x{{1}} {{ {COUNT} }} int x; }};", "Context"),
        (
            "Pool p; p.fill();" + CHILD,
            f"struct Pool {{ void fill(); }}; void Pool::fill() {{ {COUNT} }}",
            "fill",
        ),
        (COUNT + "spawn();", f"void spawn() {{ {CHILD} }}", "cudaGetDeviceCount"),
        (COUNT + "SPAWN();", f"\n#define SPAWN() {CHILD}\n", "cudaGetDeviceCount"),
        (f"for (;;) {{ {CHILD} {COUNT} }}", "", "cudaGetDeviceCount"),
        (COUNT + "int pid = fork(); cudaSetDevice(pid != 0);", "", "cudaGetDeviceCount"),
        (
            COUNT + "run(0);",
            "void run(void (*f)()) { if (!fork()) { f(); _exit(0); } }",
            "cudaGetDeviceCount",
        ),
    ],
)
def test_a_fork_after_a_runtime_call_is_reported(port, body, before, culprit):
    [finding] = [each for each in port(program(body, before)).findings if each.code == "HIP701"]
    assert f"`{culprit}`" in finding.message
    assert "fork()" in finding.source_line


@pytest.mark.parametrize(
    ("body", "before"),
    [
        (CHILD + COUNT, ""),
        (CHILD + CHILD, ""),
        (f"for (int i = 0; i < 2; ++i) {{ {CHILD} }} {COUNT}", ""),
        (COUNT + 'if (fork() == 0) { execlp("ls", "ls", 0); _exit(1); }', ""),
        (COUNT + "switch (fork()) { case 0: become(); default: break; }", 'void become() { execv("a", 0); }'),
        (COUNT + "int pid = fork(); if (pid == 0) { sleep(1); _exit(0); } cudaFree(0);", ""),
        (f"if (n) {{ {COUNT} return 0; }} {CHILD}", ""),
        (f"if (n) {COUNT} else {{ {CHILD} }}", ""),
        (f"auto later = [] {{ {COUNT} }}; {CHILD}", ""),
        ("cudaGetErrorString(cudaSuccess);" + CHILD, ""),
        ("probe();" + CHILD, f"void probe() {{ if (fork() == 0) {{ {COUNT} _exit(n); }} }}"),
        ("std::string s; s.clear();" + CHILD, "struct Pool { void clear() { cudaFree(0); } };"),
        (COUNT + "Tree t; t.fork(); cudaFree(0);", "struct Tree { void fork() {} };"),
        (f"\n#ifdef __HIP_PLATFORM_NVIDIA__\n{COUNT}\n#endif\n{CHILD}", ""),
        ("again();" + CHILD, "void again() { again(); }"),
    ],
)
def test_a_fork_that_is_early_or_leaves_the_gpu_alone_is_not(port, body, before):
    assert "HIP701" not in port(program(body, before)).codes


def test_calls_are_followed_through_other_units_in_both_directions(port):
    result = port(
        {
            "main.cpp": "void set_up(); void spawn();\nint main() {\n  set_up();\n  spawn();\n}\n",
            "set_up.cpp": "int gpus();\nvoid set_up() { gpus(); }\n",
            "gpus.cu": f"int gpus() {{ int n; {COUNT} return n; }}\n",
            "spawn.cpp": "#include <unistd.h>\nint gpus();\nvoid spawn() { if (!fork()) _exit(gpus()); }\n",
        }
    )
    [finding] = result.findings
    assert (finding.code, finding.path, finding.line) == ("HIP701", "spawn.cpp", 3)
    assert "`set_up` (main.cpp:3)" in finding.message


def test_another_programs_function_of_the_same_name_does_not_count(port):
    files = {
        "a.cu": program("init();" + CHILD, "void init() {}"),
        "b.cu": program("", f"void init() {{ {COUNT} }}"),
    }
    assert "HIP701" not in port(files).codes
