#!/usr/bin/env python3
"""Times every reader, stage, model, representation, experiment and command on extreme data shapes.

Each cell gives the CPU time and the peak memory of the process on one thread, from an empty cache.
`-` marks rejected input, whose error message goes to standard error. Requires GNU time.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from shape_data import FILE_WRITERS, SHAPES, write_dataset


@dataclass
class Job:
    name: str
    config: dict[str, str]
    data_format: str = "cloud"  # or `diagram`, for the Cech diagrams of the clouds' first two axes
    command: list[str] = field(default_factory=lambda: ["run", "config.yaml", "--out", "out"])


def make_stage_job(pipeline: str, data_format: str = "cloud") -> Job:
    name = re.split(r"[,}]", pipeline.removeprefix("{type: "))[0]
    return Job(
        f"stage {name}", {"experiment": "diagrams", "pipeline": f"[{pipeline}]"}, data_format
    )


def make_model_job(name: str, section: str, data_format: str) -> Job:
    return Job(f"model {name}", {"model": section, "evaluation": "holdout"}, data_format)


def make_command_job(*arguments: str) -> Job:
    return Job(f"command {arguments[0]}", {}, "fitted", list(arguments))


VECTOR_REPRESENTATIONS = """grid_landscape silhouette betti_curve euler_curve image heat_map
    persistence_vector longest_bars length_histogram entropy atol"""
DISTANCES = """landscape bottleneck wasserstein sliced_wasserstein weighted_gaussian scale_space
    fisher"""

JOBS = [
    *(
        Job(
            f"reader {data_format}".replace("cloud", "hdf5"),
            {"experiment": "diagrams"},
            data_format,
        )
        for data_format in ["table", "cloud", "ts", *FILE_WRITERS]
    ),
    *map(make_stage_job, ["cech", "{type: rips, threshold: 0.1}", "dtm", "dtm_grid, cubical"]),
    *map(make_stage_job, ["standardise", "arcsinh", "{type: log, offset: 100}", "distinct"]),
    *map(make_stage_job, ["normalise_mass", "{type: subsample, points: 100}"]),
    make_stage_job("cubical", "image"),
    make_stage_job("{type: steps, differences: 1}", "ts"),
    *(make_stage_job(name, "tu") for name in ["graph_persistence", "vertices", "spectrum"]),
    *(
        make_stage_job(name, "diagram")
        for name in ["birth_persistence", "persistence_weight", "merge"]
    ),
    *(
        make_stage_job(name, "diagram")
        for name in ["infinite_bars", "{type: most_persistent, points: 9}"]
    ),
    *(make_model_job(name, name, "cloud") for name in ["trees", "bba", "smooth"]),
    make_model_job("forest", "{type: trees, method: forest}", "cloud"),
    *(make_model_job(name, name, "diagram") for name in ["logistic", "svm", "nearest_mean"]),
    Job("experiment regress", {"experiment": "regress", "evaluation": "holdout"}),
    *(
        Job(f"represent {name}", {"experiment": "represent", "representation": name}, "diagram")
        for name in VECTOR_REPRESENTATIONS.split()
    ),
    *(
        Job(f"distances {name}", {"experiment": "distances", "distance": name}, "diagram")
        for name in DISTANCES.split()
    ),
    *(
        Job(f"experiment {name}", {"experiment": name}, "diagram")
        for name in ["permutation_test", "region_test"]
    ),
    Job("experiment rademacher", {"experiment": "rademacher"}),
    Job("experiment diagram_limit", {"experiment": "diagram_limit", "pipeline": "[cech]"}),
    Job(
        "experiment stability",
        {"experiment": "stability", "noise": "0.01", "pipeline": "[cech]", "distance": "image"},
    ),
    make_command_job("init", "../cloud/points.h5"),
    make_command_job("check", "config.yaml"),
    make_command_job("submit", "config.yaml", "--dry-run"),
    make_command_job("train", "config.yaml", "--out", "out"),
    make_command_job("predict", "run/results.h5", "../cloud/points.h5"),
    make_command_job("explain", "run/results.h5", "../cloud/points.h5"),
    *(make_command_job(name, "run") for name in ["status", "merge", "table", "report"]),
    make_command_job("export", "../diagram/run", "--out", "out"),
]


class JobRunner:
    """Runs jobs on one shape, and writes its data in each format on first use."""

    def __init__(self, program: Path, shape: str, directory: Path, timeout_seconds: int) -> None:
        self.program, self.shape, self.directory = program, shape, directory
        self.timeout_seconds = timeout_seconds
        self.environment = os.environ | {"OMP_NUM_THREADS": "1"}

    def prepare_dataset(self, data_format: str) -> str:
        directory = self.directory / data_format
        if (directory / "dataset.yaml").exists():
            return (directory / "dataset.yaml").read_text()
        if data_format == "diagram":
            axes = "x1, x2" if SHAPES[self.shape].dimension > 3 else "x, y"
            pipeline = f"[{{type: columns, pick: [{axes}]}}, cech]"
            self.run_config(directory, f"experiment: diagrams\npipeline: {pipeline}")
            section = f"{{type: hdf5, path: {directory}/run}}"
        elif data_format == "fitted":
            self.prepare_dataset("diagram")
            self.run_config(directory, "model: {rounds: 20}\nevaluation: holdout")
            section = ""
        else:
            section = write_dataset(SHAPES[self.shape], data_format, directory)
        (directory / "dataset.yaml").write_text(section)
        return section

    def run_config(self, directory: Path, config: str) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        (directory / "config.yaml").write_text(
            f"dataset: {self.prepare_dataset('cloud')}\n{config}\n"
        )
        arguments = [str(self.program), "run", "config.yaml", "--out", "run", "--overwrite"]
        subprocess.run(arguments, cwd=directory, check=True, capture_output=True)

    def time_job(self, job: Job) -> str:
        dataset = self.prepare_dataset(job.data_format)
        directory = self.directory / (job.data_format if job.data_format == "fitted" else "job")
        directory.mkdir(parents=True, exist_ok=True)
        if job.config:
            lines = [f"{key}: {value}\n" for key, value in job.config.items()]
            (directory / "config.yaml").write_text(f"dataset: {dataset}\n" + "".join(lines))
        shutil.rmtree(directory / "out", ignore_errors=True)
        shutil.rmtree(self.directory / "job/cache", ignore_errors=True)
        # GNU time, since a child of this process would count its memory too.
        process = subprocess.run(
            ["time", "--format=%U %S %M", "--output=time", str(self.program), *job.command],
            check=False,
            cwd=directory,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (self.timeout_seconds,) * 2),
        )
        user, system, kilobytes = map(float, (directory / "time").read_text().split()[-3:])
        if process.returncode == 0:
            return f"{user + system:.2f} s, {kilobytes / 1e3:.0f} MB"
        is_killed = process.returncode > 128
        if is_killed and user + system > 0.8 * self.timeout_seconds:
            return f"over {self.timeout_seconds} s"
        print(f"{job.name}, {self.shape}: {process.stderr.splitlines()[-1]}", file=sys.stderr)
        return "-" if process.returncode == 2 else "FAILED"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "jobs", nargs="?", default="", help="a regular expression, such as 'model|reader ts'"
    )
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--seconds", type=int, default=60, help="the CPU time limit of each job")
    parser.add_argument("--keep", type=Path, help="a directory that keeps the data between runs")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    arguments = parser.parse_args()
    program = arguments.build.resolve() / "bin/ballast"

    print(f"| Job | {' | '.join(arguments.shapes)} |\n|{'---|' * (len(arguments.shapes) + 1)}")
    with tempfile.TemporaryDirectory(prefix="ballast-shapes-") as temporary_directory:
        directory = (arguments.keep or Path(temporary_directory)).resolve()
        runners = [
            JobRunner(program, shape, directory / shape, arguments.seconds)
            for shape in arguments.shapes
        ]
        for job in JOBS:
            if re.search(arguments.jobs, job.name):
                cells = [runner.time_job(job) for runner in runners]
                print(f"| {job.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
