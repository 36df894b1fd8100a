"""The program that test_execution.py runs on 3 ranks. Its argument is the output directory."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import ballast
from support import QUICK_TREES, make_clouds

CLOUDS, LABELS = make_clouds()
# The first rank has no items, and the second has one class.
LOCAL_RANGES = (slice(0, 0), slice(0, 1), slice(1, None))


def compute_results(comm, local_range, model_file):
    clouds, labels = CLOUDS[local_range], LABELS[local_range]
    stages = [
        ballast.Standardise(comm=comm),
        ballast.Subsample(25, comm=comm),
        ballast.Cech(comm=comm),
    ]
    pipeline = clone(make_pipeline(*stages, ballast.TreesClassifier(**QUICK_TREES, comm=comm)))
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(clouds, labels)))
    if comm is None or comm.rank == 0:
        ballast.save_model(pipeline, model_file)
    # Only the last item has a bar in dimension 1.
    pairs = [[(int(i == 23), (0.0, 1.0 + i))] for i in range(24)][local_range]
    curve = ballast.BettiCurve(comm=comm).fit(pairs)
    return {
        "probabilities": pipeline.predict_proba(CLOUDS),
        "curve": curve.transform([[(0, (0.0, 5.0)), (1, (2.0, 9.0))]]),
        "p_values": ballast.region_test(clouds, labels, boxes=20, comm=comm).p_values,
    }


def check_errors_reach_all_ranks(comm):
    local_range = LOCAL_RANGES[comm.rank]
    model = ballast.TreesClassifier(**QUICK_TREES, comm=comm)
    with pytest.raises(ValueError, match=r"item 5.*NoneType"):
        model.fit([*CLOUDS[:5], None, *CLOUDS[6:]][local_range], LABELS[local_range])
    with pytest.raises(ValueError, match="inconsistent numbers"):
        model.fit(CLOUDS[local_range], LABELS[local_range][:1])
    with pytest.raises(ValueError, match="pass `comm` to every step"):
        make_pipeline(ballast.Standardise(), model).fit(CLOUDS[comm.rank :: 3], LABELS[:8])


if __name__ == "__main__":
    from mpi4py import MPI

    communicator = MPI.COMM_WORLD.Dup()
    directory = Path(sys.argv[1])
    check_errors_reach_all_ranks(communicator)
    results = compute_results(communicator, LOCAL_RANGES[communicator.rank], directory / "model.h5")
    if communicator.rank == 0:
        np.savez(directory / "results.npz", **results)
