"""Stands in for `torch.utils.hipify.hipify_python` and for hipify_torch.

    import hipify.torch
    hipify.torch.install()  # CUDAExtension and load() now translate with hipify

`python -m hipify.torch` takes the flags of hipify_torch's command.
"""

from hipify.integrations.torch.function import hipify
from hipify.integrations.torch.hook import install
from hipify.integrations.torch.naming import get_hip_file_path
from hipify.integrations.torch.results import CurrentState, GeneratedFileCleaner, HipifyResult

__all__ = ["CurrentState", "GeneratedFileCleaner", "HipifyResult", "get_hip_file_path", "hipify", "install"]

if __name__ == "__main__":
    from hipify.integrations.torch.command import main

    raise SystemExit(main())
