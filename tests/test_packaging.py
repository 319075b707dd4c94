"""What users install: the CMake package, the Debian packages and the portable wheel.

Set JETMATCH_WHEEL to test a wheel that is already built.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
# What every Linux with glibc has.
BASE_LIBRARY = re.compile(
    r"(ld-linux.*|lib(c|dl|gcc_s|m|mvec|pthread|resolv|rt|stdc\+\+|util|z))\.so"
)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


def compile_together(folder, scratch, *flags):
    """Includes every header in one file. Those of the FFT are made to be included many times."""
    headers = [p for p in folder.rglob("*.h") if "_test" not in p.name and "folded" not in p.parts]
    assert len(headers) > 30
    (scratch / "all.cc").write_text("".join(f'#include "{path}"\n' for path in sorted(headers)))
    includes = f"-I{folder}", "-isystem/usr/include/opencv4", *flags
    run("c++", "-std=c++20", "-fsyntax-only", *includes, scratch / "all.cc")


def test_no_two_headers_clash(tmp_path):
    flags = run("pkg-config", "--cflags", "vips", "eigen3").stdout.split()
    compile_together(ROOT / "src", tmp_path, *flags)


@pytest.fixture(scope="module")
def sections(cut):
    return cut("--count", 3, "--depth-range", "4000:8000", "--stain", "nissl").folder


def test_another_cmake_project_uses_the_installed_library(sections, atlas, cli, tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    run("cmake", "--install", BUILD, "--prefix", prefix)
    assert run(prefix / "bin" / "jetmatch", "--version").stdout == cli("--version").stdout
    compile_together(prefix / "include", tmp_path)
    source = ROOT / "examples" / "cpp"
    run("cmake", "-G", "Ninja", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    assert run(build / "strongest_kernel").stdout == "scale 2, orientation 4\n"
    run(build / "place_sections", sections, atlas, tmp_path / "example")
    cli("place", sections, "--atlas", atlas, "--out", tmp_path / "program")
    example, program = (tmp_path / name / "sections.csv" for name in ("example", "program"))
    assert example.read_text() == program.read_text()


def test_cpack_makes_debian_packages(cli, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (program,) = tmp_path.glob("jetmatch_*.deb")
    (library,) = tmp_path.glob("libjetmatch-dev_*.deb")
    assert "libvips42" in run("dpkg-deb", "--field", program, "Depends").stdout
    assert "libvips-dev" in run("dpkg-deb", "--field", library, "Depends").stdout
    assert "jetmatchConfig.cmake" in run("dpkg-deb", "--contents", library).stdout
    run("dpkg-deb", "--extract", program, tmp_path / "root")
    installed = tmp_path / "root" / "usr" / "bin" / "jetmatch"
    assert run(installed, "--version").stdout == cli("--version").stdout


def test_the_citation_is_of_this_version(cli):
    version = cli("--version").stdout.split()[1]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs a program of a new environment that holds only the wheel, and checks what it loads."""
    home = tmp_path_factory.mktemp("installed")
    if not (wheel := os.environ.get("JETMATCH_WHEEL")):
        run(sys.executable, ROOT / "python" / "build_wheel.py", home)
        (wheel,) = home.glob("*manylinux*.whl")
    run(sys.executable, "-m", "venv", home / "venv")
    run(home / "venv" / "bin" / "pip", "install", wheel)

    def run_installed(program, *arguments):
        env = {"JETMATCH_CACHE": os.environ["JETMATCH_CACHE"], "LD_DEBUG": "files"}
        done = run(home / "venv" / "bin" / program, *arguments, cwd=home, env=env)
        # Python's own libraries are not ours to bundle.
        needed = re.findall(r"file=(\S+) .*(?:needed|loaded) by (\S*jetmatch\S*) ", done.stderr)
        assert any("libopenslide" in name for name, _ in needed)
        loaded = {Path(path).name: path for path in re.findall(r"calling init: (\S+)", done.stderr)}
        paths = [loaded[Path(name).name] for name, _ in needed if Path(name).name in loaded]
        foreign = {p for p in paths if str(home) not in p and not BASE_LIBRARY.match(Path(p).name)}
        assert not foreign
        return done.stdout

    return run_installed


def test_the_wheel_places_sections(installed, sections, atlas):
    script = "import jetmatch, sys; print(jetmatch.place(*sys.argv[1:]).sections['depth_um'])"
    depths = json.loads(installed("python", "-c", script, sections, atlas))
    assert depths == pytest.approx([4000, 6000, 8000], abs=150)


def test_the_wheels_program_opens_a_slide(installed, sections, atlas, tmp_path):
    pixels = np.asarray(Image.open(sorted(sections.glob("*.png"))[1]).convert("RGB"))
    tifffile.imwrite(
        tmp_path / "slide.svs",
        pixels,
        tile=(240, 240),
        compression="jpeg",
        description="Aperio Image Library|MPP = 23.456",
        metadata=None,
    )
    installed(
        "jetmatch", "place", tmp_path / "slide.svs", "--atlas", atlas, "--out", tmp_path / "o"
    )
    # Only OpenSlide reads the pixel size from an Aperio description.
    assert "23.456" in (tmp_path / "o" / "placement.json").read_text()
