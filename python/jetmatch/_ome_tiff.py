"""Saves scenes as OME-TIFF, which the library reads."""

import uuid
from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ._scenes import Scene

SOFTWARE = "jetmatch"
TILE_PX = 512
# A taller band spares decoding the file's own tiles several times.
BAND_BYTES = 64 << 20


def write_scenes(scenes: Iterable[Scene], path: Path) -> None:
    """The same scenes give the same bytes, because results know a scan by its content."""
    import tifffile

    identity = {"UUID": str(uuid.uuid5(uuid.NAMESPACE_URL, ascii(path.name))), "Creator": SOFTWARE}
    with tifffile.TiffWriter(path, bigtiff=True, ome=True) as writer:
        for scene in scenes:
            # Only its pixels tell for certain what a scene's reader gives.
            sample = scene.read(0, 0, slice(0, 1))
            colour = sample.shape[2] > 1
            axes = "ZYXS" if colour else "ZCYX"
            metadata: dict[str, object] = {**identity, "Name": scene.name, "axes": axes}
            if not colour and len(scene.channel_names) == scene.sizes["C"]:
                metadata["Channel"] = {"Name": scene.channel_names}
            metadata |= {f"PhysicalSize{axis}": um for axis, um in scene.pixel_um.items()}
            writer.write(
                _tiles(scene, 1 if colour else scene.sizes["C"], sample.nbytes),
                shape=[(scene.sizes | {"S": 3})[axis] for axis in axes],
                dtype=sample.dtype.newbyteorder("="),
                photometric="rgb" if colour else "minisblack",
                tile=(TILE_PX, TILE_PX),
                software=SOFTWARE,
                metadata=metadata,
            )


def _tiles(scene: Scene, channels: int, row_bytes: int) -> Iterator[NDArray[Any]]:
    planes, height, width = (scene.sizes[axis] for axis in "ZYX")
    step = TILE_PX * max(1, BAND_BYTES // (TILE_PX * row_bytes)) if scene.has_bands else height
    for z, channel, top in product(range(planes), range(channels), range(0, height, step)):
        band = scene.read(z, channel, slice(top, min(top + step, height)))
        for y, x in product(range(0, len(band), TILE_PX), range(0, width, TILE_PX)):
            yield band[y : y + TILE_PX, x : x + TILE_PX].astype(band.dtype.newbyteorder("="))
        del band  # Or it would be held while the next is read.
