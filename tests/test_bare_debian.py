"""The portable wheel in a Debian that has nothing but Python: `./run wheel --test`."""

import csv
import io
import os
import platform
import re
import shutil
import subprocess
import sys

import instrument_files
import numpy as np
import pytest
from PIL import Image

WHEEL = os.environ.get("JETMATCH_WHEEL")
AS_ROOT = [] if os.geteuid() == 0 else ["sudo", "--preserve-env=http_proxy"]
DEPTHS_UM = [4000, 6000, 8000]

pytestmark = pytest.mark.skipif(not WHEEL, reason="needs a wheel in JETMATCH_WHEEL")


def run(*command, status=0, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def bootstrap(root):
    """Installs this machine's release from where its apt does."""
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    wanted = "Created-By: Packages", f"Codename: {release}", "Origin: Debian"
    mirror = run("apt-get", "indextargets", "--format", "$(REPO_URI)", *wanted).stdout.split()[0]
    proxy = run("apt-config", "dump", "--no-empty", "--format", "%v", "Acquire::http::Proxy").stdout
    env = os.environ | ({"http_proxy": proxy} if proxy else {})
    packages = "--variant=minbase", "--include=python3-venv"
    run(*AS_ROOT, "debootstrap", *packages, release, root, mirror, env=env)


class BareDebian:
    def __init__(self, root):
        self.root = root
        self.home = root / "home" / "user"

    def __call__(self, *command, status=0):
        """Runs in the home folder, as a user without rights."""
        # The loader needs /proc to find the libraries beside a program.
        enter = "unshare", "--mount-proc", f"--root={self.root}", "--wd=/home/user"
        user = os.getuid() or 65534
        rights = f"--setuid={user}", f"--setgid={user}"
        env = "env", "-i", "HOME=/home/user", "PATH=/home/user/venv/bin:/usr/bin"
        return run(*AS_ROOT, *enter, *rights, *env, *command, status=status)

    def install(self, requirement):
        """Its packages are fetched outside, where pip knows the way to the network."""
        wheels = self.home / "wheels"
        run(sys.executable, "-m", "pip", "wheel", "--wheel-dir", wheels, WHEEL + requirement)
        self("pip", "install", "--no-index", "--find-links=wheels", "jetmatch" + requirement)

    def placed(self, out):
        table = csv.DictReader(io.StringIO(self("cat", f"{out}/sections.csv").stdout))
        return {row["file"]: float(row["depth_um"]) for row in table}


@pytest.fixture(scope="module")
def debian(atlas, cut, tmp_path_factory):
    root = tmp_path_factory.mktemp("debian") / "root"
    try:
        bootstrap(root)
        debian = BareDebian(root)
        run(*AS_ROOT, "install", "--directory", "--mode=777", debian.home)
        sections = cut("--count", 3, "--depth-range", "4000:8000").folder
        for folder, name in [(atlas, "atlas"), (sections, "sections")]:
            shutil.copytree(folder, debian.home / name).chmod(0o755)
        debian("python3", "-m", "venv", "venv")
        debian.install("")
        yield debian
    finally:
        run(*AS_ROOT, "rm", "-rf", "--one-file-system", root)


def test_the_wheel_needs_no_package_and_no_rights(debian):
    packages = debian("dpkg-query", "--show").stdout
    assert not re.search(
        r"^(libvips|libglib|libopencv|libtbb|libtiff|g\+\+)", packages, re.MULTILINE
    )
    debian("jetmatch", "place", "sections", "--atlas", "atlas", "--out", "out")
    assert list(debian.placed("out").values()) == pytest.approx(DEPTHS_UM, abs=150)
    debian("python", "-c", "import jetmatch; jetmatch.place('sections', 'atlas', out='again')")
    assert debian.placed("again") == debian.placed("out")


def test_the_wheels_program_reads_czi_once_the_extra_is_there(debian):
    pictures = sorted((debian.home / "sections").glob("*.png"))
    scenes = [np.asarray(Image.open(each).convert("L"), np.uint16)[None] for each in pictures]
    instrument_files.write_czi(debian.home / "a.czi", scenes, ["Nissl"], 25)
    command = "jetmatch", "place", "a.czi", "--atlas", "atlas", "--out", "czi"
    assert "jetmatch[bioio]" in debian(*command, status=2).stderr
    debian.install("[bioio]")
    debian(*command)
    names = [f"a.czi - Scene #{number}" for number in (1, 2, 3)]
    assert debian.placed("czi") == pytest.approx(dict(zip(names, DEPTHS_UM, strict=True)), abs=150)
