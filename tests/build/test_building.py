"""`hipify build` with the real compiler. Programs that call no GPU library also run."""

import json
import shutil
import subprocess

import pytest

KERNEL = "#include <hip/hip_runtime.h>\n__global__ void fill(int* p) { *p = 1; }\n"
PRINTS = '#include <stdio.h>\nint answer(void);\nint main(void) { printf("%d", answer()); }\n'


def target(name, kind, *sources, **keys):
    lines = [f"{key.replace('_', '-')} = {json.dumps(value)}" for key, value in keys.items()]
    return "\n".join(
        [f"[build.targets.{name}]", f'kind = "{kind}"', f"sources = {json.dumps(sources)}", *lines, ""]
    )


def commands(root):
    database = json.loads((root / "build/compile_commands.json").read_text())
    return {entry["file"].removeprefix(f"{root}/"): entry["arguments"] for entry in database}


def test_a_program_for_two_gpus_links_what_it_includes(tree, build, binary):
    main = "#include <rccl/rccl.h>\n#if 0\n#include <hipfft/hipfft.h>\n#endif\n"
    main += "int main() { return ncclGroupStart(); }"
    root = tree(
        {"k.hip": KERNEL, "main.cpp": main, "hipify.toml": target("app", "executable", "k.cu", "*.cpp")}
    )
    output = build(root, "--arch", "gfx90a", "--arch", "gfx1100")
    app = binary(root / "build/app")
    assert app.architectures == {"gfx90a", "gfx1100"}
    assert {"librccl", "libamdhip64"} <= app.needed
    assert "libhipfft" not in app.needed
    assert f"Built {root}/build/app" in output


def test_every_kind_of_target_links_into_a_program_that_runs(tree, build, binary):
    config = (
        target("app", "executable", "main.c", depends=["outer"])
        + target("outer", "shared", "outer.c", depends=["inner"])
        + target("inner", "static", "a/part.c", "b/part.c", depends=["loose"], include_dirs=["api"])
        + target("loose", "objects", "loose.c", defines=["VALUE=4"])
    )
    root = tree(
        {
            "hipify.toml": config,
            "main.c": PRINTS,
            "api/inner.h": "int a(void), b(void), loose(void);",
            "outer.c": "#include <inner.h>\nint answer(void) { return a() + b() + loose(); }",
            "a/part.c": "int a(void) { return 100; }",
            "b/part.c": "int b(void) { return 20; }",
            "loose.c": "int loose(void) { return VALUE; }",
        }
    )
    build(root)
    shutil.move(root / "build", root / "moved")
    assert binary(root / "moved/app").run() == "124"
    assert (root / "moved/libinner.a").is_file()


def test_only_what_changed_is_rebuilt(tree, build):
    device_only = '#ifdef __HIP_DEVICE_COMPILE__\n#include "device.h"\n#endif\n'
    root = tree(
        {"k.hip": device_only, "device.h": "", "a.c": '#define H "a.h"\n#include H\n', "a.h": "", "b.c": ""}
    )

    def compiled(*arguments):
        return {line.split()[-1] for line in build(root, *arguments).splitlines() if "Compiling" in line}

    assert compiled() == {"k.hip", "a.c", "b.c"}
    assert compiled() == set()
    (root / "a.h").write_text("int a;")
    assert compiled() == {"a.c"}
    (root / "device.h").write_text("struct Changed;")
    assert compiled() == {"k.hip"}
    assert compiled("--arch", "gfx942") == {"k.hip"}


def test_with_no_config_include_folders_are_found_and_system_headers_stay_visible(tree, build):
    root = tree(
        {
            "one/src/a.c": '#include "config.h"\n#include <lib/api.h>\n#include <time.h>\n'
            "time_t t = ONE + API;",
            "one/inc/config.h": "#define ONE 1",
            "one/inc/time.h": "#error the system header must win",
            "two/src/b.c": '#include "config.h"\n#include "part.c"\n#include <bare.h>\nint b = BARE;',
            "two/src/part.c": "int part = TWO;",
            "two/inc/config.h": "#define TWO 2",
            "include/lib/api.h": '#include "detail/value.h"',
            "private/detail/value.h": "#define API 3",
            "misc/bare.h": "#define BARE 4",
        }
    )
    assert "Built 2 objects" in build(root)
    assert set(commands(root)) == {"one/src/a.c", "two/src/b.c"}


def test_cpp_is_host_code_unless_it_holds_kernels(tree, build):
    host = '// __global__\nconst char* s = "<<<";\n'
    host += "#if defined(__HIP__) || !defined(__HIP_PLATFORM_AMD__)\n#error\n#endif\n"
    root = tree({"host.cpp": host, "device.cpp": KERNEL, "plain.c": "int class;"})
    build(root)
    assert {name: words[2] for name, words in commands(root).items()} == {
        "host.cpp": "c++",
        "device.cpp": "hip",
        "plain.c": "c",
    }


def test_a_failure_exits_1_after_the_other_units(tree, build):
    root = tree({"a.c": "int a = missing;", "b.c": "", "c.c": "", "d.c": ""})
    assert "a.c:1:9: error" in build(root, "-j1", status=1)
    assert (root / "build/objects/all/d.c.o").is_file()


def test_relocatable_device_code_links_across_a_static_library(tree, build, binary):
    caller = "#include <hip/hip_runtime.h>\n__device__ int f();\n__global__ void k(int* p) { *p = f(); }\n"
    config = target("lib", "static", "f.hip") + target("app", "executable", "main.hip", depends=["lib"])
    root = tree(
        {
            "f.hip": "__attribute__((device)) int f() { return 3; }",
            "main.hip": caller + "int main() { k<<<1, 1>>>(nullptr); }",
            "hipify.toml": config,
        }
    )
    assert "undefined" in build(root, status=1)
    build(root, "--relocatable-device-code")
    assert binary(root / "build/app").architectures == {"gfx90a"}


@pytest.mark.parametrize(
    "name", ["a b", "$HOME ${x} $(touch made)", 'it\'s "so"', "c:d|e;f#g", "-o`id`*", "é中"]
)
def test_names_and_flags_stay_text(tree, build, binary, name):
    define = "TEXT=" + json.dumps(name, ensure_ascii=False)
    root = tree(
        {
            f"{name}/{name}.c": '#include <stdio.h>\n#include "h.h"\nint main(void) { fputs(TEXT, stdout); }',
            f"{name}/h.h": "",
            "hipify.toml": target("app", "executable", "**/*.c", defines=[define]),
        },
        folder=name,
    )
    build(root)
    assert binary(root / "build/app").run() == name
    assert not list(root.rglob("made"))
    if ";" not in name and "`" not in name:  # Ninja cannot read these back from a dependency file
        assert "no work to do" in build(root)


def test_a_line_break_in_a_name_is_refused(tree, build):
    assert "line break" in build(tree({"a\nbuild x: phony.c": ""}), status=2)


def test_a_long_link_goes_through_a_response_file(tree, build, binary):
    folder = "/".join(["a long name's " * 15] * 12)
    files = {f"{folder}/{n}.c": f"int part{n};" for n in range(14)}
    config = target("lib", "static", "a*/**") + target("app", "executable", "**/*.c", depends=["lib"])
    root = tree({**files, "main.c": PRINTS + "int answer(void) { return 7; }", "hipify.toml": config})
    assert "@app.rsp" in build(root, "-v")
    assert binary(root / "build/app").run() == "7"


def test_the_launcher_runs_compilations_and_stays_out_of_the_database(tree, build):
    root = tree({"a.c": "", "my launcher": '#!/bin/sh\necho "launched with $1"\nshift\nexec "$@"\n'})
    (root / "my launcher").chmod(0o755)
    assert "launched with --flag" in build(root, "--launcher", f"'{root}/my launcher' --flag")
    assert commands(root)["a.c"][0].endswith("clang++")
    assert "no-such-cache: the launcher was not found" in build(root, "--launcher", "no-such-cache", status=2)


def test_database_commands_run_as_they_are(tree, build):
    root = tree({"a.c": "int a = VALUE;"})
    build(root, "-D", "VALUE=1")
    [entry] = json.loads((root / "build/compile_commands.json").read_text())
    (root / "build" / entry["output"]).unlink()
    subprocess.run(entry["arguments"], cwd=entry["directory"], check=True)
    assert (root / "build" / entry["output"]).is_file()


def test_one_target_can_be_chosen(tree, build):
    root = tree(
        {
            "a.c": "",
            "b.c": "#error",
            "hipify.toml": target("a", "static", "a.c") + target("b", "static", "b.c"),
        }
    )
    assert "libb.a" not in build(root, "--target", "a")
    assert "c: no such target; there are a, b" in build(root, "--target", "c", status=2)


def test_a_missing_library_is_named(tree, build):
    table = "version: 1\nlibrary: mine\nlink: [not_installed]\nheaders:\n  mine.h: stdio.h\n"
    root = tree(
        {
            "mine.yaml": table,
            "main.c": PRINTS,
            "hipify.toml": 'mappings = ["mine.yaml"]\n' + target("app", "executable", "main.c"),
        }
    )
    assert "libnot_installed was not found" in build(root, status=1)


@pytest.mark.parametrize("name", ["build.ninja", "compile_commands.json", "app"])
def test_files_of_others_in_the_build_folder_are_kept(tree, build, name):
    root = tree(
        {"main.c": PRINTS, f"build/{name}": "precious", "hipify.toml": target("app", "executable", "*.c")}
    )
    assert "hipify did not write this" in build(root, status=2)
    assert (root / "build" / name).read_text() == "precious"


def test_bad_folders_are_reported(tree, build, tmp_path):
    assert "no such folder" in build(tmp_path / "absent", status=2)
    assert "no HIP, C++ or C source" in build(tree({"notes.txt": ""}), status=2)
    root = tree({"a.c": ""})
    assert "a.c" in build(root, "--build-dir", root / "a.c/below", status=2)


def test_rocm_5_7_builds_too(tree, hipify, rocm57, binary):
    root = tree(
        {
            "k.hip": KERNEL,
            "hipify.toml": '[build]\narch = ["gfx90a", "sm_80"]\n' + target("k", "shared", "*.cu"),
        }
    )
    assert "HIP 5.7" in hipify("build", root, ROCM_PATH=str(rocm57.prefix), HIP_PLATFORM="nvidia")
    assert binary(root / "build/libk.so").architectures == {"gfx90a"}
