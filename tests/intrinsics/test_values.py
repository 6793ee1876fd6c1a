"""Translates the probes, runs AMD's device code on the CPU, and compares with an NVIDIA GPU's results."""

import pytest
from intrinsics import cpu, probe
from intrinsics.record import SETS

# HIP rounds these through float, which is one unit off for about 1 input in 300. The manual says so.
KNOWN_TO_DIFFER = {"__hfma(bbb)", "__hfma2(BBB)"}


@pytest.mark.parametrize("name", SETS)
def test_results_are_those_of_an_nvidia_gpu(name, port, rocm):
    probes, recording = SETS[name], probe.recording(name)
    assert (list(recording["results"]), recording["rows"]) == ([each.name for each in probes], probe.ROWS)
    ported = port({"probes.cu": probe.source(probes)})
    assert [finding for finding in ported.findings if finding.severity != "note"] == []

    found = probe.summarise(probes, cpu.run(rocm.prefix, ported.out / "probes.hip", probes))

    differences = {
        each.name: (found[each.name], recording["results"][each.name])
        for each in probes
        if not probe.agrees(each, found[each.name], recording["results"][each.name])
    }
    assert {name: both for name, both in differences.items() if name not in KNOWN_TO_DIFFER} == {}


def test_the_comparison_catches_hips_own_half_conversion(port, rocm):
    """HIP's __half2int_rn truncates. Left untranslated, it must not pass."""
    probes = [each for each in SETS["intrinsics"] if each.name == "__half2int_rn(h)"]
    translated = port({"probes.cu": probe.source(probes)}).out / "probes.hip"
    translated.write_text(translated.read_text().replace("hipify_half2int_rn", "__half2int_rn"))
    found = probe.summarise(probes, cpu.run(rocm.prefix, translated, probes))
    assert found["__half2int_rn(h)"] != probe.recording("intrinsics")["results"]["__half2int_rn(h)"]
