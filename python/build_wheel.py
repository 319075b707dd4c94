"""Builds a wheel that holds every library it needs: `./run wheel`.

An argument names another folder for it than dist/. The compiler's output is kept in build-wheel/.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from auditwheel import main as auditwheel_main
from auditwheel import policy
from auditwheel.libc import Libc

ROOT = Path(__file__).resolve().parent.parent

# The manylinux standard expects these of any system, but containers and cluster nodes lack them.
ALSO_BUNDLED = (
    "libexpat",
    "libGL",
    "libglib",
    "libgobject",
    "libgthread",
    "libICE",
    "libSM",
    "libX",
)


def build(folder: Path) -> Path:
    command = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    settings = f"--config-settings=build-dir={ROOT / 'build-wheel'}"
    # The CMake and the compiler's name of a plain build, so that ccache serves both.
    env = {"CXX": "c++", "CMAKE_EXECUTABLE": shutil.which("cmake") or "", **os.environ}
    subprocess.run([*command, settings, "--wheel-dir", folder, ROOT], check=True, env=env)
    return next(folder.glob("*.whl"))


def repair(wheel: Path, folder: Path) -> int:
    # auditwheel has no option for this, so it is given a shorter list of what systems have.
    policies = json.loads(policy._POLICY_JSON_MAP[Libc.GLIBC].read_text())
    for each in policies:
        each["lib_whitelist"] = [n for n in each["lib_whitelist"] if not n.startswith(ALSO_BUNDLED)]
    stricter = wheel.with_name("policy.json")
    stricter.write_text(json.dumps(policies))
    policy._POLICY_JSON_MAP[Libc.GLIBC] = stricter
    # The patchelf that pip installed beside this Python; Debian 12's is too old for auditwheel.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])
    sys.argv = ["auditwheel", "repair", "--wheel-dir", str(folder), str(wheel)]
    return auditwheel_main.main() or 0


if __name__ == "__main__":
    destination = Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(repair(build(Path(scratch)), destination))
