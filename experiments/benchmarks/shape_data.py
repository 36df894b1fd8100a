"""Generated data of unusual shapes, in every format that Ballast reads."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Shape:
    item_count: int
    point_count: int
    dimension: int = 2
    class_count: int = 2
    is_rounded: bool = False

    def make_labels(self) -> NDArray[np.int64]:
        return np.arange(self.item_count) % self.class_count

    def generate_clouds(self) -> Array:
        """Returns Gaussian clouds whose scale on the first axis grows with the class index."""
        clouds = np.random.default_rng(1).normal(
            size=(self.item_count, self.point_count, self.dimension)
        )
        clouds[:, :, 0] *= 1 + 0.5 * self.make_labels()[:, None] / self.class_count
        return clouds.round(0 if self.is_rounded else 6)


SHAPES = {
    "tiny": Shape(20, 10),
    "large": Shape(1000, 2000),
    "many": Shape(100_000, 10),
    "huge": Shape(10, 1_000_000),
    "wide": Shape(200, 50, dimension=200),
    "classes": Shape(1000, 50, class_count=50),
    "repeated": Shape(200, 5000, is_rounded=True),
    "sparse": Shape(10, 5000),
}


def format_rows(rows: Array, separator: str) -> str:
    line = separator.join(["%.7g"] * rows.shape[1]) + "\n"
    return line * len(rows) % tuple(rows.flat)


def encode_fcs(events: Array) -> bytes:
    text = f"/$MODE/L/$DATATYPE/F/$BYTEORD/1,2,3,4/$PAR/{events.shape[1]}/$TOT/{len(events)}/"
    text += "".join(f"$P{n + 1}N/FL{n + 1}/$P{n + 1}B/32/" for n in range(events.shape[1]))
    data_offset = 58 + len(text)
    offsets = "".join(
        f"{offset:8}"
        for offset in [58, data_offset - 1, data_offset, data_offset + 4 * events.size - 1, 0, 0]
    )
    return f"FCS3.0    {offsets}{text}".encode() + events.astype("<f4").tobytes()


FILE_WRITERS: dict[str, Callable[[Path, Array], object]] = {
    "csv": lambda file, cloud: file.write_text(
        ",".join(f"x{axis}" for axis in range(cloud.shape[1])) + "\n" + format_rows(cloud, ",")
    ),
    "npy": np.save,
    "off": lambda file, cloud: file.write_text(f"OFF\n{len(cloud)} 0 0\n{format_rows(cloud, ' ')}"),
    "pers": lambda file, cloud: file.write_text(format_rows(np.sort(cloud[:, :2]), " ")),
    "fcs": lambda file, cloud: file.write_bytes(encode_fcs(cloud)),
}


def write_files(shape: Shape, directory: Path, extension: str) -> str:
    for item, (label, cloud) in enumerate(
        zip(shape.make_labels(), shape.generate_clouds(), strict=True)
    ):
        (directory / str(label)).mkdir(exist_ok=True)
        FILE_WRITERS[extension](directory / str(label) / f"{item}.{extension}", cloud)
    return f"{{type: files, path: {directory}}}"


def write_table(shape: Shape, directory: Path) -> str:
    table = pd.DataFrame(shape.generate_clouds().reshape(-1, shape.dimension)).add_prefix("x")
    table.insert(0, "id", np.repeat(np.arange(shape.item_count), shape.point_count))
    table.insert(1, "label", np.repeat(shape.make_labels(), shape.point_count))
    (directory / "points.csv").write_text(
        ",".join(table) + "\n" + format_rows(table.to_numpy(), ",")
    )
    return f"{{type: table, path: {directory}/points.csv}}"


def write_hdf5(shape: Shape, directory: Path, kind: str) -> str:
    with h5py.File(directory / "points.h5", "w") as file:
        file["points"], file["label"] = shape.generate_clouds(), shape.make_labels()
    return f"{{type: hdf5, path: {directory}/points.h5, kind: {kind}}}"


def write_series(shape: Shape, directory: Path) -> str:
    with (directory / "series.ts").open("w") as file:
        file.write(f"@classLabel true {' '.join(map(str, range(shape.class_count)))}\n@data\n")
        for label, cloud in zip(shape.make_labels(), shape.generate_clouds(), strict=True):
            file.write(format_rows(cloud.T, ",").replace("\n", ":") + f"{label}\n")
    return f"{{type: ts, path: {directory}/series.ts}}"


def write_graphs(shape: Shape, directory: Path) -> str:
    """Writes graphs with one vertex per point, and twice as many random edges."""
    graphs = np.repeat(np.arange(shape.item_count), shape.point_count)[:, None]
    endpoints = np.random.default_rng(1).integers(shape.point_count, size=(len(graphs), 4))
    edges = (1 + graphs * shape.point_count + endpoints).reshape(-1, 2)
    for part, rows in [("A", edges), ("graph_indicator", graphs + 1)]:
        pd.DataFrame(rows).to_csv(directory / f"G_{part}.txt", header=False, index=False)
    np.savetxt(directory / "G_graph_labels.txt", shape.make_labels(), fmt="%d")
    return f"{{type: tu, path: {directory}}}"


def write_dataset(shape: Shape, data_format: str, directory: Path) -> str:
    """Writes the data to `directory`, and returns the `dataset` section that reads it."""
    directory.mkdir(parents=True)
    if data_format in FILE_WRITERS:
        return write_files(shape, directory, data_format)
    if data_format in ("cloud", "image"):
        return write_hdf5(shape, directory, data_format)
    return {"table": write_table, "ts": write_series, "tu": write_graphs}[data_format](
        shape, directory
    )
