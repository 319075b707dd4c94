"""The scenes of a CZI, ND2, LIF or OME-Zarr file, to be read a band of rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias
from xml.etree import ElementTree

from numpy.typing import NDArray

from . import _core
from ._call import warn

# read(focal plane, channel, rows) gives (rows, columns, 1), or (rows, columns, RGB).
Read: TypeAlias = Callable[[int, int, slice], NDArray[Any]]


@dataclass(frozen=True)
class Scene:
    # As Bio-Formats gives it, and so QuPath.
    name: str
    # The lengths of T, Z, C, Y and X.
    sizes: dict[str, int]
    channel_names: list[str]
    # For those of X, Y and Z that the file states.
    pixel_um: dict[str, float]
    read: Read
    # Whether part of a plane can be read for less than all of it.
    has_bands: bool = True


def scenes_of(file: Path) -> list[tuple[int | None, Scene]]:
    """All but labels and overviews, each with its number if the file has several."""
    modules, open_scenes = READERS.get(file.suffix.lower(), (("bioio",), _other_scenes))
    if not all(map(find_spec, (*modules, "tifffile"))):
        raise ModuleNotFoundError(f'{file} needs the bioio extra: pip install "jetmatch[bioio]".')
    every = list(open_scenes(file))
    kept: list[tuple[int | None, Scene]] = [
        (number if len(every) > 1 else None, scene)
        for number, scene in enumerate(every, 1)
        if len(every) == 1 or not _core.names_slide_picture(scene.name)
    ]
    if not kept:
        raise ValueError(f"{file} holds only pictures of the slide, such as its label.")
    if (times := max(scene.sizes["T"] for _, scene in kept)) > 1:
        warn(f"{file}: only the first of its {times} time points is read.", 2)
    return kept


def _czi_scenes(file: Path) -> Iterator[Scene]:
    """With Zeiss's library, because bioio holds a whole plane, and misses scenes without names."""
    from pylibCZIrw import czi

    with czi.open_czi(str(file)) as opened:
        xml = ElementTree.fromstring(opened.raw_metadata)
        ranges = {axis: range(*opened.total_bounding_box.get(axis, (0, 1))) for axis in "TZC"}
        boxes: list[tuple[int | None, Any]] = sorted(
            opened.scenes_bounding_rectangle_no_pyramid.items()
        ) or [(None, opened.total_bounding_rectangle_no_pyramid)]
    channels = xml.findall(".//Image/Dimensions/Channels[1]/Channel")[: len(ranges["C"])]
    channel_names = [each.get("Name") or each.get("Id", "") for each in channels]
    pixel_um = {
        axis: abs(metres) / 1e-6
        for axis in "XYZ"
        if (metres := float(xml.findtext(f".//Scaling/Items/Distance[@Id='{axis}']/Value") or 0))
    }

    def scene(number: int, index: int | None, box: Any) -> Scene:
        def read(z: int, channel: int, rows: slice) -> NDArray[Any]:
            plane = {"T": ranges["T"][0], "Z": ranges["Z"][z], "C": ranges["C"][channel]}
            band = box.x, box.y + rows.start, box.w, rows.stop - rows.start
            with czi.open_czi(str(file)) as opened:
                blue_first: NDArray[Any] = opened.read(band, plane, index)
            return blue_first[..., ::-1]

        entry = xml.find(f".//Dimensions/S/Scenes/Scene[@Index='{index}']")
        name = None if entry is None else entry.get("Name")
        sizes = {axis: len(own) for axis, own in ranges.items()} | {"Y": box.h, "X": box.w}
        name = name or f"Scene #{_padded(number, len(boxes))}"
        return Scene(name, sizes, channel_names, pixel_um, read)

    return (scene(number, *each) for number, each in enumerate(boxes, 1))


def _nd2_scenes(file: Path) -> Iterator[Scene]:
    import nd2

    with nd2.ND2File(file) as opened:
        frames = opened.loop_indices or ({},)
        compressed = opened.attributes.compressionType == "lossless"
    found = _bioio_scenes(file)

    def scene(index: int, own: Scene) -> Scene:
        def read(z: int, channel: int, rows: slice) -> NDArray[Any]:
            frame = frames.index({axis: {"P": index, "Z": z}.get(axis, 0) for axis in frames[0]})
            # A frame is mapped from the file. bioio would copy all of it.
            with nd2.ND2File(file) as opened:
                pixels = opened.read_frame(frame).reshape(*(own.sizes[a] for a in "CYX"), -1)
                return pixels[channel, rows, :, :3].copy()

        is_made_up = own.name.startswith("XYPos:")
        name = f"(series {_padded(index + 1, len(found))})" if is_made_up else own.name
        return replace(own, name=f"{file.name} {name}", read=read, has_bands=not compressed)

    return (scene(index, own) for index, own in enumerate(found))


def _lif_scenes(file: Path) -> Iterator[Scene]:
    import liffile

    with liffile.LifFile(file) as opened:
        is_plain = [set(image.dims) <= set("TZCYX") for image in opened.images]

    def scene(index: int, own: Scene) -> Scene:
        def read(z: int, channel: int, rows: slice) -> NDArray[Any]:
            wanted: dict[str, Any] = {"T": 0, "Z": z, "C": channel, "Y": rows, "X": slice(None)}
            # The pixels are mapped from the file. bioio would read a whole plane.
            with liffile.LifFile(file) as opened:
                image = opened.images[index]
                pixels = image.asarray(out="memmap")
                band: NDArray[Any] = pixels[tuple(wanted[axis] for axis in image.dims)]
                return band.reshape(-1, own.sizes["X"], 1).copy()

        return replace(own, read=read) if is_plain[index] else own

    return (scene(*each) for each in enumerate(_bioio_scenes(file, chunk_dims=["Y", "X"])))


def _zarr_scenes(file: Path) -> Iterator[Scene]:
    import zarr
    from bioio_ome_zarr import Reader

    attributes: Any = zarr.open_group(file, mode="r").attrs.asdict()
    stores = [file]
    # bioformats2raw puts each scene in a numbered folder, which bioio must be given by itself.
    if "bioformats2raw.layout" in attributes.get("ome", attributes):
        numbered = (each for each in file.iterdir() if each.name.isdecimal())
        stores = sorted(numbered, key=lambda each: int(each.name))
    for store in stores:
        # This reader gives sizes in whatever unit the file has.
        axes = Reader(store).dimension_properties
        for scene in _bioio_scenes(store, reader=Reader):
            pixel_um = {
                axis: (size * unit).to("micrometer").magnitude
                for axis, size in scene.pixel_um.items()
                if (unit := getattr(axes, axis).unit) is not None
            }
            yield replace(scene, pixel_um=pixel_um)


def _other_scenes(file: Path) -> Iterator[Scene]:
    """For `from_bioio`, with whichever readers the user has added."""
    return (replace(scene, has_bands=False) for scene in _bioio_scenes(file))


def _bioio_scenes(file: Path, **options: Any) -> list[Scene]:
    """A band of these costs the tiles or chunks that it touches."""
    from bioio import BioImage

    image = BioImage(file, **options)

    def scene(index: int) -> Scene:
        image.set_scene(index)
        planes = image.get_image_dask_data("ZCYXS", T=0)[..., :3]
        steps = image.physical_pixel_sizes
        return Scene(
            image.current_scene,
            {axis: getattr(image.dims, axis) for axis in "TZCYX"},
            [str(name) for name in image.channel_names],
            {axis: abs(float(um)) for axis in "XYZ" if (um := getattr(steps, axis, None))},
            lambda z, channel, rows: planes[z, channel, rows].compute(scheduler="synchronous"),
        )

    return [scene(index) for index in range(len(image.scenes))]


def _padded(number: int, count: int) -> str:
    return str(number).zfill(len(str(count)))


READERS = {
    ".czi": (("pylibCZIrw",), _czi_scenes),
    ".nd2": (("bioio", "bioio_nd2"), _nd2_scenes),
    ".lif": (("bioio", "bioio_lif"), _lif_scenes),
    ".zarr": (("bioio", "bioio_ome_zarr"), _zarr_scenes),
}
