"""Runs HIP device code on the CPU, by retargeting the LLVM IR made for an AMD GPU with ROCm's libraries."""

import re
import subprocess

from intrinsics import probe

# gfx900 has no dot-product instructions, so the portable code is what runs.
ARCH = "gfx900"


def _fused(found):
    """On x86 a fused multiply-add of halves goes through float, and so rounds twice."""
    half, suffix = found[1], found[2]
    wide = half.replace("half", "double")
    widened = "".join(f"%{name}.wide = fpext {half} %{name} to {wide}\n" for name in "abc")
    return f"""define {half} @fused_{suffix}({half} %a, {half} %b, {half} %c) {{
        {widened}%product = fmul {wide} %a.wide, %b.wide
        %sum = fadd {wide} %product, %c.wide
        %result = fptrunc {wide} %sum to {half}
        ret {half} %result
    }}"""


_RETARGETING = [
    (r"^(target (triple|datalayout)|@llvm\.(compiler\.)?used|!llvm\.module\.flags).*", ""),
    (r"^attributes (#\d+) = .*", r"attributes \1 = { nounwind }"),
    (r",? addrspace\(\d\)(?=, !|$)", ""),
    (r' addrspace\(\d\)| syncscope\("[\w-]*"\)', ""),
    (r"\baddrspacecast\b", "bitcast"),
    (r"^define internal (?=.*@probe\()", "define "),
    (r'"=v,0"', '"=r,0"'),
    (r"@llvm\.amdgcn\.([\w.]+)", lambda found: "@amdgcn_" + found[1].replace(".", "_")),
    (r"@llvm\.fma\.(f16|v2f16)\b", r"@fused_\1"),
    (r"^declare (.*) @fused_(\w+).*", _fused),
    # The GPU's conversions to 32 bits saturate.
    (r"= fpto([su])i float (\S+) to i32", r"= call i32 @llvm.fpto\1i.sat.i32.f32(float \2)"),
    (r"= fpto([su])i double (\S+) to i32", r"= call i32 @llvm.fpto\1i.sat.i32.f64(double \2)"),
    (r"= fpto([su])i half (\S+) to i32", r"= call i32 @llvm.fpto\1i.sat.i32.f16(half \2)"),
]


def run(rocm_prefix, source, probes):
    """The results of the probes in a translated source, as bytes."""
    ir, program, inputs = (source.with_suffix(suffix) for suffix in (".ll", ".run", ".inputs"))
    flags = [
        f"--offload-arch={ARCH}",
        "--cuda-device-only",
        "-O1",
        "-S",
        "-emit-llvm",
        "-Wall",
        "-Wextra",
        "-Wno-unused-parameter",
        "-Werror",
    ]
    subprocess.run([rocm_prefix / "bin/hipcc", *flags, source, "-o", ir], check=True)
    text = ir.read_text()
    for pattern, replacement in _RETARGETING:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    ir.write_text(text)
    runner = probe.HERE / "run_on_cpu.cpp"
    compiler = rocm_prefix / "llvm/bin/clang++"
    subprocess.run([compiler, "-O0", "-Wno-override-module", ir, runner, "-o", program], check=True)
    inputs.write_bytes(probe.inputs())
    command = [program, inputs, str(probe.ROWS)]
    return subprocess.run(command, input=probe.plan(probes).encode(), capture_output=True, check=True).stdout
