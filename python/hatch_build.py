"""Builds the command with Go and puts it into the wheel, when pip installs from a checkout or a git URL."""

import os
import shutil
import subprocess
import tempfile
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags


class BuildCommand(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        go = shutil.which("go")
        if go is None:
            raise RuntimeError("building hinge from source needs Go on the path; install Go, or use a wheel")
        self.folder = tempfile.TemporaryDirectory(prefix="hinge-build-")
        name = "hinge.exe" if os.name == "nt" else "hinge"
        program = os.path.join(self.folder.name, name)
        command = [go, "build", "-trimpath", "-ldflags=-s -w", "-o", program, "./cmd/hinge"]
        subprocess.run(command, cwd=self.root, env=os.environ | {"CGO_ENABLED": "0"}, check=True)
        build_data["shared_scripts"][program] = name
        build_data["pure_python"] = False
        build_data["tag"] = f"py3-none-{next(iter(platform_tags()))}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.folder.cleanup()
