#!/usr/bin/env python3
"""Measures how often `confidence_band` keeps exactly the true loops of generated clouds."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import ballast

Cloud = NDArray[np.float64]
POINT_COUNT = 200  # per circle
PIPELINES: dict[str, list[Any]] = {
    "cech": [ballast.Cech(dimensions=[1])],
    "dtm": [ballast.DTMGrid(neighbours=10, nodes=32), ballast.Cubical(dimensions=[1])],
}


def make_circles(random: np.random.Generator, count: int, noise: float) -> Cloud:
    angles = random.uniform(0, 2 * np.pi, count * POINT_COUNT)
    offsets = 3 * (np.arange(len(angles)) % count)
    points = np.column_stack([offsets + np.cos(angles), np.sin(angles)])
    return np.asarray(points + random.normal(scale=noise, size=points.shape))


# Each name has a generator and its number of loops.
SHAPES: dict[str, tuple[Callable[[np.random.Generator], Cloud], int]] = {
    **{
        f"Circle, noise {noise}": (partial(make_circles, count=1, noise=noise), 1)
        for noise in (0.02, 0.05, 0.1, 0.15, 0.2)
    },
    "Two circles, noise 0.1": (partial(make_circles, count=2, noise=0.1), 2),
    "Uniform square": (lambda random: random.random((POINT_COUNT, 2)), 0),
    "Gaussian": (lambda random: random.normal(size=(POINT_COUNT, 2)), 0),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pipeline", choices=PIPELINES)
    parser.add_argument("cloud_count", type=int)
    arguments = parser.parse_args()
    random = np.random.default_rng(2)
    print("| Cloud | Exactly the true loops (%) | A false loop (%) |\n|---|---|---|")
    for name, (make_cloud, loop_count) in SHAPES.items():
        clouds = [make_cloud(random) for _ in range(arguments.cloud_count)]
        bands = ballast.confidence_band(clouds, pipeline=PIPELINES[arguments.pipeline])
        counts = np.array([len(item[0]) for item in bands.signal])
        exact, excess = np.mean(counts == loop_count), np.mean(counts > loop_count)
        print(f"| {name} | {100 * exact:.1f} | {100 * excess:.1f} |", flush=True)


if __name__ == "__main__":
    main()
