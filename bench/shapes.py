"""Recognition rates and speed of identify and compare."""

import csv
import math
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import DATA, ROOT, jetmatch, print_table, require_data
from PIL import Image, ImageDraw
from scipy import ndimage

SHIFT = 0.06  # Of the side.
POLYGONS = 36
TURN_DEGREES = 20
SCALE = 0.2


def identify(work: Path, probes: Path, gallery: Path, *flags: object) -> list[dict[str, str]]:
    jetmatch("identify", probes, "--gallery", gallery, "--out", work / "ranks.csv", *flags)
    with (work / "ranks.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)


def rank_one(work: Path, probes: Path, gallery: Path, *flags: object) -> str:
    """A match is right if the names agree up to their first dash."""
    best = identify(work, probes, gallery, "--top", 1, *flags)
    right = [row["probe"].split("-")[0] == row["match"].split("-")[0] for row in best]
    return f"{np.mean(right):.1%}"


def faces(work: Path, enrolled: range) -> str:
    folder = work / f"faces{enrolled.start}-{enrolled.stop}"
    for image in (DATA / "shapes" / "orl_faces").glob("s*/*.pgm"):
        role = "gallery" if int(image.stem) in enrolled else "probes"
        copy(image, folder / role / f"{image.parent.name}-{image.name}")
    return rank_one(work, folder / "probes", folder / "gallery")


def posed(image: Image.Image, random: np.random.Generator) -> Image.Image:
    """Turned and scaled about its middle, on the same canvas. Its edge pixels fill the corners."""
    turn = np.radians(random.uniform(-TURN_DEGREES, TURN_DEGREES))
    back = np.exp(1j * turn) / random.uniform(1 - SCALE, 1 + SCALE)
    matrix = np.array([[back.real, -back.imag], [back.imag, back.real]])
    middle = (np.array(image.size[::-1]) - 1) / 2
    pixels = np.array(image, np.float32)
    turned = ndimage.affine_transform(pixels, matrix, middle - matrix @ middle, mode="nearest")
    return Image.fromarray(np.clip(np.rint(turned), 0, 255).astype(np.uint8))


def one_picture_each(work: Path, turned: bool, *flags: object) -> str:
    """Rank 1 among all 40 people, as a mean over the ten choices of gallery.

    The default model was tuned on the odd-numbered people alone, so the rest are given apart.
    """
    random = np.random.default_rng(3)
    right: tuple[list[bool], list[bool]] = ([], [])
    folder = work / f"orl{turned}"
    probes, gallery = folder / "probes", folder / "gallery"
    probes.mkdir(parents=True, exist_ok=True)
    for file in sorted((DATA / "shapes" / "orl_faces").glob("s*/*.pgm")):
        name = f"{file.parent.name[1:]}-{file.stem}.png"
        copy(file, gallery / file.stem / name.replace(".png", ".pgm"))
        (posed(Image.open(file), random) if turned else Image.open(file)).save(probes / name)
    for enrolled in gallery.iterdir():
        for row in identify(work, probes, enrolled, "--top", 1, *flags):
            person, picture = Path(row["probe"]).stem.split("-")
            if picture != enrolled.name:
                right[int(person) % 2].append(row["match"].split("-")[0] == person)
    return f"{np.mean(right[0] + right[1]):.1%} (even-numbered people: {np.mean(right[0]):.1%})"


def degraded_drawings(work: Path, deleted: float) -> tuple[Path, Path]:
    """Every other drawing loses its mid-segments, and the rest their vertices."""
    made, probes, gallery = (work / f"{name}{deleted}" for name in ("made", "probes", "gallery"))
    jetmatch("stimuli", DATA / "shapes" / "snodgrass" / "svg", "--deleted", deleted, "--out", made)
    probes.mkdir()
    random = np.random.default_rng(1)
    for i, intact in enumerate(sorted((made / "intact").glob("*.png"))):
        copy(intact, gallery / f"{intact.stem}-intact.png")
        pixels = np.array(Image.open(made / ("recoverable", "nonrecoverable")[i % 2] / intact.name))
        shift = np.rint(random.uniform(-SHIFT, SHIFT, 2) * len(pixels)).astype(int)
        Image.fromarray(np.roll(pixels, shift, (0, 1))).save(probes / f"{intact.stem}-deleted.png")
    return probes, gallery


def corners_kept_t(work: Path) -> float:
    """Paired t for how much more like the intact polygon it is with corners kept than lost."""
    kept = {
        "intact": [(0.0, 1.0)],
        "corners": [(0.0, 0.25), (0.75, 1.0)],
        "middles": [(0.25, 0.75)],
    }
    random, gains = np.random.default_rng(2), []
    for i in range(POLYGONS):
        sides, folder = 3 + i % 6, work / f"polygon{i}"
        turns = (np.arange(sides) + random.uniform(-0.3, 0.3, sides)) / sides + random.random()
        corners = 128 + 128j + random.uniform(60, 105, sides) * np.exp(2j * np.pi * turns)
        folder.mkdir()
        for name, spans in kept.items():
            image = Image.new("L", (256, 256), 255)
            for start, end in zip(corners, np.roll(corners, 1), strict=True):
                for span in spans:
                    ends = start + np.array(span) * (end - start)
                    ImageDraw.Draw(image).line([(p.real, p.imag) for p in ends], 0, 2)
            image.save(folder / f"{name}.png")
        flags = ("--preset", "kalocsai", "--field", "bipole")
        rows = identify(work, folder, folder / "intact.png", *flags)
        scores = {row["probe"]: float(row["score"]) for row in rows}
        gains.append(scores["corners.png"] - scores["middles.png"])
    return float(np.mean(gains) / np.std(gains, ddof=1) * math.sqrt(len(gains)))


def adjacent_plates(work: Path) -> str:
    for number in range(15, 36):
        name = f"level_{number:03}.png"
        copy(DATA / "sections" / "swanson" / name, work / "plates" / name)
    flags = ("--leave-one-out", "--size", 256, "--top", 1)
    best = identify(work, work / "plates", work / "plates", *flags)
    right = sum(abs(int(row["position"]) - int(row["probe"][6:9])) == 1 for row in best)
    return f"{right} of {len(best)}"


def accuracy(work: Path) -> Iterator[tuple[str, str, str]]:
    ranges = ("--rotation-range", TURN_DEGREES, "--scale-range", SCALE)
    yield "ORL faces, rank 1, one picture each", one_picture_each(work, False), "89%"
    yield "the same, probes turned and scaled", one_picture_each(work, True), ""
    yield "the same, searching for that", one_picture_each(work, True, *ranges), "82%"
    yield "ORL faces, image 1 as gallery", faces(work, range(1, 2)), "90%"
    yield "ORL faces, images 1-5 as gallery", faces(work, range(1, 6)), "98%"
    for deleted in (0.5, 0.8):
        probes, gallery = degraded_drawings(work, deleted)
        yield (
            f"260 Snodgrass drawings, {deleted:.0%} deleted, shifted, default",
            rank_one(work, probes, gallery),
            "",
        )
        for field in ("none", "narrow", "broad"):
            yield (
                f"260 Snodgrass drawings, {deleted:.0%} deleted, shifted, `kalocsai`, {field}",
                rank_one(work, probes, gallery, "--preset", "kalocsai", "--field", field),
                "95%, and above no field" if deleted == 0.5 and field != "none" else "",
            )
    yield (
        f"{POLYGONS} random polygons, corners kept against lost, `kalocsai`, field bipole",
        f"t = {corners_kept_t(work):.1f}",
        "3",
    )
    yield "Swanson plates 15-35, leave one out, 256 px", adjacent_plates(work), "21 of 21"


def repeated_call(preset: Any) -> float:
    """The least CPU time of one image's jets with a narrow field, from Python."""
    sys.path.insert(0, str(ROOT / "build" / "python"))
    from jetmatch import jets

    image, times = np.random.default_rng(4).integers(0, 256, (128, 128), np.uint8), []
    for _ in range(30):
        start = time.process_time()
        jets(image, preset=preset, field="narrow")
        times.append(time.process_time() - start)
    return min(times)


def speed(work: Path) -> Iterator[tuple[str, ...]]:
    def timed(task: str, target: str, *arguments: object) -> tuple[str, ...]:
        costs = [jetmatch(*arguments, "--threads", 2, "--out", work / "o.csv") for _ in range(3)]
        best = min(costs, key=lambda cost: cost.cpu_seconds)
        return task, f"{best.cpu_seconds:.2f} s", f"{best.peak_mb:.0f} MB", target

    jetmatch("stimuli", "--objects", 143, "--out", work / "made")
    drawings = sorted((work / "made").rglob("*.png"))[:1000]
    for i, drawing in enumerate(drawings):
        copy(drawing, work / "all" / "upright" / f"{i}.png")
        (work / "all" / "turned").mkdir(exist_ok=True)
        Image.open(drawing).rotate(90).save(work / "all" / "turned" / f"{i}.png")
    for preset in ("default", "kalocsai"):
        flags = ("--gallery", work / "all" / "upright", "--preset", preset)
        jetmatch("identify", *flags, "--save-gallery", work / "saved")
        task = f"one probe against 1,000 stored graphs, `{preset}`"
        yield timed(task, "0.5 s", "identify", drawings[0], "--gallery", work / "saved")
    task = "`compare --preset biederman`, 2,000 images of 256 px"
    yield timed(task, "2 s", "compare", work / "all", "--preset", "biederman")
    yield timed("elastic `compare`, 200 images", "4 s", "compare", *drawings[::5])

    Image.open(drawings[0]).resize((2048, 2048)).save(work / "large.png")
    for preset in ("default", "kalocsai"):
        for field, target in (("narrow", "0.7 s, 500 MB"), ("broad", "1.5 s, 500 MB")):
            task = f"100 jets of a 2048 px image, `{preset}`, {field} field"
            model = ("--preset", preset, "--size", 0, "--field", field)
            yield timed(task, target, "jets", work / "large.png", *model)
        task = f"100 jets of a 128 px image, `{preset}`, narrow field, called again from Python"
        yield task, f"{1000 * repeated_call(preset):.1f} ms", "", "3 ms"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        columns = ["task", "CPU time", "memory", "target"]
        print_table("Speed of shape matching, two threads", columns, speed(Path(folder)))
        require_data()
        print_table("Shape recognition", ["task", "result", "target"], accuracy(Path(folder)))


if __name__ == "__main__":
    main()
