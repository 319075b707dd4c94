"""Simulated CZI, LIF, ND2 and OME-Zarr files. A scene is 16-bit (channels, rows, columns).

Zeiss publishes a writer. The others hold the least that their readers need.
"""

import struct

import numpy as np
import zarr
from pylibCZIrw import czi


def write_czi(path, scenes, names, pixel_um):
    """A lone scene needs no list around it."""
    scenes = [scenes] if scenes[0].ndim == 2 else scenes
    with czi.create_czi(str(path)) as document:
        left = 0
        for scene, channels in enumerate(scenes):
            for index, channel in enumerate(channels):
                document.write(np.atleast_3d(channel), (left, 0), {"C": index}, scene=scene)
            left += channels.shape[2]
        metres = pixel_um * 1e-6
        document.write_metadata(
            channel_names=dict(enumerate(names)), scale_x=metres, scale_y=metres, scale_z=metres
        )


def lif_element(number, pixels, names, pixel_um):
    count, height, width = pixels.shape[-3:]
    plane = 2 * height * width
    described = "".join(
        f'<ChannelDescription DataType="0" ChannelTag="0" Resolution="16" LUTName="{name}" '
        'NameOfMeasuredQuantity="" Min="0" Max="65535" Unit="" IsLUTInverted="0" BitInc="0" '
        f'BytesInc="{index * plane}"/>'
        for index, name in enumerate(names)
    )
    axes, tiles = [(1, width, 2), (2, height, 2 * width)], ""
    if pixels.ndim == 5:
        axes.append((10, pixels.shape[0] * pixels.shape[1], count * plane))
        tiles = "".join(
            f'<Tile FieldX="{x}" FieldY="{y}"/>' for x, y in np.ndindex(pixels.shape[:2])
        )
        tiles = f'<Attachment Name="TileScanInfo">{tiles}</Attachment>'
    dimensions = "".join(
        f'<DimensionDescription DimID="{axis}" NumberOfElements="{length}" Origin="0" '
        f'Length="{(length - 1) * pixel_um * 1e-6}" Unit="m" BytesInc="{step}" BitInc="0"/>'
        for axis, length, step in axes
    )
    return (
        f'<Element Name="Series{number:03}"><Data><Image><ImageDescription>'
        f"<Channels>{described}</Channels><Dimensions>{dimensions}</Dimensions>"
        f"</ImageDescription>{tiles}</Image></Data>"
        f'<Memory Size="{pixels.nbytes}" MemoryBlockID="{number}"/></Element>'
    )


def write_lif(path, scenes, names, pixel_um):
    """A scene with two more axes in front is a grid of tiles."""
    elements = "".join(lif_element(n, each, names, pixel_um) for n, each in enumerate(scenes, 1))
    xml = (
        '<LMSDataContainerHeader Version="2"><Element Name="project">'
        f"<Children>{elements}</Children></Element></LMSDataContainerHeader>"
    )
    with path.open("wb") as file:
        file.write(struct.pack("<IIBI", 0x70, 2 * len(xml) + 5, 0x2A, len(xml)))
        file.write(xml.encode("utf-16-le"))
        for number, pixels in enumerate(scenes, 1):
            file.write(struct.pack("<IIBQBI", 0x70, 16, 0x2A, pixels.nbytes, 0x2A, 1))
            file.write(str(number).encode("utf-16-le"))
            file.write(np.ascontiguousarray(pixels))


def nd2_metadata(name, value):
    if isinstance(value, dict):
        inner = "".join(nd2_metadata(*item) for item in value.items())
        return f'<{name} runtype="CLxListVariant">{inner}</{name}>'
    kind = {int: "lx_int32", float: "double", str: "CLxStringW", bool: "bool"}[type(value)]
    return f'<{name} runtype="{kind}" value="{str(value).lower() if kind == "bool" else value}"/>'


def write_nd2(path, scenes, names, pixel_um):
    """The scenes must have one size."""
    count, height, width = scenes[0].shape
    attributes = {"uiWidth": width, "uiHeight": height, "uiWidthBytes": 2 * width * count}
    attributes |= {"uiComp": count, "uiBpcInMemory": 16, "uiBpcSignificant": 16}
    attributes |= {"uiSequenceCount": len(scenes), "eCompression": 2, "ePixelType": 1}
    planes = {
        f"a{index}": {
            "uiCompCount": 1,
            "sDescription": name,
            "pFluorescentProbe": {"m_sName": name},
        }
        for index, name in enumerate(names)
    }
    picture = {"dCalibration": float(pixel_um), "bCalibrated": True, "dAspect": 1.0}
    picture["sPicturePlanes"] = {"uiCount": count, "uiCompCount": count, "sPlaneNew": planes}

    def variant(values):
        return f'<?xml version="1.0"?><variant>{nd2_metadata("no_name", values)}</variant>'.encode()

    def chunk(name, data):
        return struct.pack("<IIQ", 0x0ABECEDA, len(name), len(data)) + name + data

    chunks = {
        b"ImageAttributes!": variant(attributes),
        b"ImageMetadataSeq|0!": variant(picture),
        b"CustomData|AcqTimesCache!": bytes(8 * len(scenes)),
    }
    if len(scenes) > 1:
        points = {f"p{index}": {"dPosX": float(index)} for index in range(len(scenes))}
        chunks[b"ImageMetadata!"] = variant({"eType": 2, "uLoopPars": {"Points": points}})
    for index, channels in enumerate(scenes):
        chunks[b"ImageDataSeq|%d!" % index] = bytes(8) + channels.transpose(1, 2, 0).tobytes()
    with path.open("wb") as file:
        file.write(chunk(b"ND2 FILE SIGNATURE CHUNK NAME01!", b"Ver2.1".ljust(64, b"\0")))
        index = b""
        for name, data in chunks.items():
            index += name + struct.pack("<QQ", file.tell(), len(data))
            file.write(chunk(name.ljust(4072, b"\0"), data))
        index += b"ND2 CHUNK MAP SIGNATURE 0000001!" + struct.pack("<Q", file.tell())
        file.write(chunk(b"ND2 FILEMAP SIGNATURE NAME 0001!", index))


def write_zarr(path, scenes, names, pixel_um):
    """In nanometres and big-endian. Several scenes are laid out as bioformats2raw does."""
    root = zarr.open_group(path, mode="w", zarr_format=2)
    if len(scenes) > 1:
        root.attrs["bioformats2raw.layout"] = 3
    space = [{"name": axis, "type": "space", "unit": "nanometer"} for axis in "yx"]
    scale = {"type": "scale", "scale": [1, 1000 * pixel_um, 1000 * pixel_um]}
    for index, channels in enumerate(scenes):
        group = root.create_group(str(index)) if len(scenes) > 1 else root
        array = group.create_array("0", shape=channels.shape, dtype=">u2", chunks=(1, 1024, 1024))
        array[:] = channels
        group.attrs["omero"] = {"channels": [{"label": name} for name in names]}
        group.attrs["multiscales"] = [
            {
                "version": "0.4",
                "name": f"Region {index + 1}",
                "axes": [{"name": "c", "type": "channel"}, *space],
                "datasets": [{"path": "0", "coordinateTransformations": [scale]}],
            }
        ]


WRITERS = {"czi": write_czi, "lif": write_lif, "nd2": write_nd2, "ome.zarr": write_zarr}
