"""Simulated fields of cells, and of what is easily taken for them. Positions are (x, y)."""

import numpy as np
from scipy import ndimage, optimize, spatial


def scattered(rng, shape, count, apart, border=10):
    """Up to `count` positions, no two nearer than `apart`."""
    points = np.empty((0, 2))
    for point in rng.uniform(border, np.array(shape[::-1]) - border, (8 * count, 2)):
        if len(points) < count and np.all(np.hypot(*(points - point).T) >= apart):
            points = np.vstack([points, point])
    return points


def discs(shape, centres, diameters, values):
    image = np.zeros(shape, np.float32)
    for (x, y), size, value in zip(
        centres, *(np.broadcast_to(each, len(centres)) for each in (diameters, values)), strict=True
    ):
        top, left = max(0, int(y - size)), max(0, int(x - size))
        part = image[top : max(0, int(y + size) + 2), left : max(0, int(x + size) + 2)]
        rows, columns = np.indices(part.shape) + 0.5
        inside = np.clip(size / 2 + 0.5 - np.hypot(columns + left - x, rows + top - y), 0, 1)
        np.maximum(part, value * inside, out=part)
    return image


def strands(rng, shape, count, width, value, length=200):
    """Gently curved fibres or vessels."""
    paths = []
    for start in rng.uniform(0, shape[::-1], (count, 2)):
        angle = rng.uniform(0, 2 * np.pi) + np.cumsum(rng.normal(0, 0.03, length))
        paths.append(start + np.cumsum(np.c_[np.cos(angle), np.sin(angle)], axis=0))
    return discs(shape, np.vstack(paths), width, value)


def texture(rng, shape, grain):
    field = ndimage.gaussian_filter(rng.normal(size=shape), grain)
    return field / field.std()


def photographed(rng, stain, background=30, noise=3):
    blurred = ndimage.gaussian_filter(stain + background, 0.8)
    return np.clip(blurred + rng.normal(0, noise, stain.shape), 0, 255).round().astype(np.uint8)


def field(seed, shape=(400, 500), count=60, diameter=12, apart=2.0, values=(50, 150)):
    """An image of fluorescent nuclei, and their centres."""
    rng = np.random.default_rng(seed)
    centres = scattered(rng, shape, count, apart * diameter, diameter)
    sizes = diameter * rng.uniform(0.85, 1.15, len(centres))
    stain = discs(shape, centres, sizes, rng.uniform(*values, len(centres)))
    return photographed(rng, stain), centres


def cluttered(seed, count=60, shape=(700, 700), diameter=12):
    """The same among fibres, vessels and dust, on tissue with a bright rim."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(shape)
    depth = 0.46 * shape[0] - np.hypot(columns - shape[1] / 2, rows - shape[0] / 2)
    rim = (100 + 20 * texture(rng, shape, 8)) * np.exp(-((depth / 7) ** 2))
    clutter = np.maximum.reduce(
        [
            strands(rng, shape, 12, 2.5, 120),
            strands(rng, shape, 4, 0.8 * diameter, 90),
            discs(shape, scattered(rng, shape, 80, 20), 3, 220),
        ]
    )
    centres = scattered(rng, shape, 3 * count, 2 * diameter)
    at = tuple(centres[:, ::-1].astype(int).T)
    free = ndimage.distance_transform_edt(clutter == 0)[at] > diameter
    centres = centres[free & (depth[at] > 3 * diameter)][:count]
    cells = discs(shape, centres, diameter, rng.uniform(50, 150, len(centres)))
    tissue = 30 + 2 * texture(rng, shape, 10) + rim + clutter + cells
    return photographed(rng, np.where(depth > 0, tissue, 0), background=4), centres


def f1(found, truth, radius):
    far = spatial.distance.cdist(np.reshape(found, (-1, 2)), np.reshape(truth, (-1, 2))) >= radius
    return 2 * np.sum(~far[optimize.linear_sum_assignment(far)]) / (len(found) + len(truth))
