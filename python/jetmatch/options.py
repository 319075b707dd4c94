"""The keywords of each command. They are the program's flags; help(function) explains them."""

from collections.abc import Callable, Sequence
from typing import Literal, TypedDict

from ._call import PathLike


class Running(TypedDict, total=False):
    threads: int | None
    progress: Callable[[str, int, int], object] | None


class DescriptionOptions(Running, total=False):
    preset: Literal["default", "okada", "kalocsai", "biederman", "bob", "kalocsai-paper"]
    size: int
    fit: Literal["stretch", "pad", "inset"]
    grey: Literal["luminance", "mean"]
    scales: int
    orientations: int
    sigma: float
    k_max: float
    k_step: float
    gain: float
    turn: Literal["clockwise", "anticlockwise"]
    border: Literal["pad", "wrap"]
    cells: Literal["complex", "simple", "cosine"]
    power: float
    pooling: float
    balance: float
    blank: float
    grid: int
    grid_spacing: int
    grid_first: int
    sampling: int
    field: Literal["none", "narrow", "broad", "bipole"]
    field_reach: float
    field_radius: float
    field_gain: float
    end_stopping: float
    inhibition: float
    vertices: float


class JetsOptions(DescriptionOptions, total=False):
    stride: int
    normalize: bool


class MatchOptions(DescriptionOptions, total=False):
    match: Literal["elastic", "rigid", "fixed"]
    metric: Literal[
        "cosine",
        "euclidean",
        "canberra",
        "abs-phase",
        "disparity",
        "phase-diff",
        "phase-diff-canberra",
    ]
    blank_nodes: Literal["ignore", "agree"]
    search: float
    search_step: float
    rotation_range: float
    scale_range: float
    node_reach: float
    stiffness: float
    strain: Literal["vector", "length"]
    effort: Literal["thorough", "quick"]


class IdentifyOptions(MatchOptions, total=False):
    decide: Literal["sum", "vote", "average"]
    leave_one_out: bool
    top: int


class StimuliOptions(Running, total=False):
    objects: int
    seed: int
    turn: float
    deleted: float
    size: int
    line_width: float


class ImportOptions(Running, total=False):
    structures: PathLike
    orientation: str
    name: str


class CutOptions(Running, total=False):
    reference: str
    plane: Literal["coronal", "sagittal", "horizontal"]
    tilt_ml: float
    tilt_dv: float
    depth_range: str | tuple[float, float]
    spacing: float
    count: int
    pixel_size: float
    rotation: float
    rotation_range: float
    stretch: float
    bend: float
    hemisphere: Literal["left", "right"]
    mirrored: float
    stain: Literal["fluorescent", "nissl", "dab"]
    noise: float
    seed: int


class SeriesOptions(Running, total=False):
    spacing: float
    number_pattern: str
    channel: int | str
    pixel_size: float
    slide_order: Literal["rows", "columns", "snake"]
    corrections: PathLike


class PlaceOptions(SeriesOptions, total=False):
    independent: bool
    unordered: bool
    marked_side: Literal["left", "right"]
    accepted_in: PathLike
    depth_range: str | tuple[float, float]
    plane: Literal["coronal", "sagittal", "horizontal"]
    hemisphere: Literal["left", "right"]
    mirror: bool
    partial: bool
    landmarks: PathLike
    damage: PathLike


class StackOptions(SeriesOptions, total=False):
    model: Literal["translation", "rigid", "similarity", "affine", "elastic"]


class CellOptions(Running, total=False):
    diameter: float | Sequence[float]
    diameter_px: float | Sequence[float]
    threshold: float | Sequence[float]
    background: Literal["dark", "bright"]
    pixel_size: float


class DetectOptions(CellOptions, total=False):
    channel: int | str | Sequence[int | str]


class RegionsOptions(CellOptions, total=False):
    detect: int | str | Sequence[int | str]
    masks: PathLike
    measure: int | str | Sequence[int | str]
    signal_threshold: float | Sequence[float]
    images: PathLike
    damage: PathLike
