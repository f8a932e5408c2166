"""Builds Kiln for a wheel, in a copy of the sources: a checkout may be configured already."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.sdist import SdistBuilder


class KilnHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("run `make python`, and put generated/python on PYTHONPATH instead")
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        for file in SdistBuilder(self.root).recurse_included_files():
            copy = folder / file.distribution_path
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file.path, copy)
        environment = {"CFLAGS": "-O2", **os.environ, "PYTHON": sys.executable}
        for command in (
            ["./configure", "--disable-dependency-tracking"],
            ["make", f"-j{len(os.sched_getaffinity(0))}", "python"],
        ):
            subprocess.run(command, cwd=folder, env=environment, check=True)
        build_data["force_include"][str(folder / "generated/python/kiln")] = "kiln"
        build_data["pure_python"] = False
        build_data["tag"] = "cp311-abi3-" + sysconfig.get_platform().replace("-", "_")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
