"""Our warp beside elastix's B-splines, from the same planes, on distorted real sections."""

import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import itk
import numpy as np
import tifffile
from distortions import Picture
from harness import print_table, require_data
from locating import on_plane, pixel_um, placed_sections, positions
from placed import MOUSE, import_allen
from same_tissue import Mounting, chosen_files, distances, keeps_region, trials
from scipy import ndimage
from stages import WARP, stage_seconds
from visualign import ALLEN_VOXEL_UM, Floats

# A section is registered at this pixel size, with this much glass around it, and with control
# points this far apart: 15 across the atlas.
PIXEL_UM, MARGIN_UM, CONTROL_SPACING_UM = 40, 500, 800
TEMPLATE_VOXEL_UM = 100
# Otherwise elastix has its own settings for B-splines. Like ABBA's they use mutual information, but
# they also penalise bending, and they follow the tissue better.
LEVELS = 3


def spline_shifts(section: Floats, cut: Floats) -> Floats:
    """For each pixel of `section`, the (x, y) by which its match in `cut` is displaced."""
    settings = itk.ParameterObject.New()
    stage = settings.GetDefaultParameterMap("bspline", LEVELS, CONTROL_SPACING_UM / PIXEL_UM)
    stage["WriteResultImage"] = ["false"]
    settings.AddParameterMap(stage)
    fixed, moving = (itk.image_from_array(image.astype(np.float32)) for image in (section, cut))
    _, spline = itk.elastix_registration_method(fixed, moving, parameter_object=settings)
    with tempfile.TemporaryDirectory() as scratch:
        field = itk.transformix_deformation_field(moving, spline, output_directory=scratch)
    return np.asarray(itk.array_from_image(field), dtype=np.float64)


class Spline:
    """One section, registered to the template's cut along our plane."""

    def __init__(self, picture: Picture, section: dict[str, Any], template: Floats) -> None:
        self.section = section
        self.step = PIXEL_UM / pixel_um(section)
        tissue = np.argwhere(picture.tissue)[:, ::-1]
        margin = MARGIN_UM / pixel_um(section)
        self.first, last = tissue.min(axis=0) - margin, tissue.max(axis=0) + margin
        x, y = np.meshgrid(*map(np.arange, self.first, last, (self.step, self.step)))
        smooth = ndimage.gaussian_filter(picture.grey, max(self.step - 1, 0) / 2)
        grey = ndimage.map_coordinates(smooth, [y - 0.5, x - 0.5], order=1, cval=picture.glass)
        microns = self.unwarped(np.stack([x, y], axis=-1))
        voxels = np.moveaxis(microns - ALLEN_VOXEL_UM / 2, -1, 0) / TEMPLATE_VOXEL_UM
        cut = ndimage.map_coordinates(template, voxels, order=1)
        start = time.process_time()
        self.shifts = spline_shifts(np.abs(grey - picture.glass), cut)
        self.seconds = time.process_time() - start

    def unwarped(self, pixels: Floats) -> Floats:
        return on_plane(self.section, pixels - self.section["box"][:2])

    def __call__(self, pixels: Floats) -> Floats:
        at = ((pixels - self.first) / self.step).T[::-1]
        shifts = [ndimage.map_coordinates(self.shifts[..., axis], at, order=1) for axis in (0, 1)]
        return self.unwarped(pixels + self.step * np.column_stack(shifts))


def splines_of(mounting: Mounting, template: Floats) -> dict[str, Spline]:
    return {
        section["file"]: Spline(mounting.pictures[section["file"]], section, template)
        for section in placed_sections(mounting.out)
    }


def mapped(splines: Mapping[str, Spline], points: Mapping[str, Floats]) -> Floats:
    return np.concatenate(
        [
            splines[file](pixels) if file in splines else np.full((len(pixels), 3), np.nan)
            for file, pixels in points.items()
        ]
    )


def rows(series: str, atlas: Path, work: Path) -> Iterator[tuple[str, ...]]:
    template = tifffile.imread(MOUSE / "reference.tiff").astype(np.float64)
    labels = tifffile.imread(atlas / "annotation.tiff")

    def regions_at(microns: Floats) -> Floats:
        voxels = np.nan_to_num(microns / ALLEN_VOXEL_UM - 0.5, nan=-1)
        return np.asarray(ndimage.map_coordinates(labels, voxels.T, order=0))

    seconds = stage_seconds(chosen_files(series), atlas=atlas)
    ours = sum(seconds[stage] for stage in WARP)
    plain: dict[str, Spline] = {}
    for trial in trials(chosen_files(series), atlas, work):
        plain = plain or splines_of(trial.plain, template)
        distorted = splines_of(trial.distorted, template)
        theirs = mapped(plain, trial.plain_points), mapped(distorted, trial.distorted_points)
        elastix = np.mean([spline.seconds for spline in distorted.values()])
        before, after = trial.located()
        yield (
            f"{series}, {trial.distortion.name}",
            f"{np.median(distances(positions(before), positions(after))):.0f}",
            f"{np.median(distances(*theirs)):.0f}",
            f"{keeps_region(before.region_id, after.region_id):.0%}",
            f"{keeps_region(*map(regions_at, theirs)):.0%}",
            f"{1000 * ours:.0f}",
            f"{1000 * elastix:.0f} ({elastix / ours:.0f}x)",
        )


def main() -> None:
    require_data()
    itk.MultiThreaderBase.SetGlobalDefaultNumberOfThreads(1)
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        atlas = import_allen(work / "allen")
        print_table(
            "Warp: the same tissue, distorted, beside elastix from our planes",
            [
                "sections",
                "median µm",
                "elastix",
                "keeps its region",
                "elastix",
                "ms a section, one thread",
                "elastix",
            ],
            (row for name in ("glt1a", "tracer") for row in rows(name, atlas, work / name)),
        )


if __name__ == "__main__":
    main()
