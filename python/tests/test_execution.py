"""Estimators under threads, processes, interrupts, repeated calls and MPI."""

import contextlib
import gc
import multiprocessing
import os
import shlex
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import ballast
from support import QUICK_TREES, make_clouds, read_model_bits

CLOUDS, LABELS = make_clouds()


def fit_and_predict(seed):
    model = ballast.TreesClassifier(**QUICK_TREES, random_state=seed, n_jobs=2)
    return make_pipeline(ballast.Cech(n_jobs=2), model).fit(CLOUDS, LABELS).predict_proba(CLOUDS)


def test_concurrent_fits_equal_serial_ones():
    with ThreadPoolExecutor(4) as executor:
        actual = list(executor.map(fit_and_predict, range(8)))
    np.testing.assert_array_equal(actual, list(map(fit_and_predict, range(8))))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_fit_in_a_child_process_equals_the_parent(method):
    expected = fit_and_predict(1)
    with multiprocessing.get_context(method).Pool(1) as pool:
        np.testing.assert_array_equal(pool.apply_async(fit_and_predict, [1]).get(120), expected)


def test_threads_share_a_fitted_model():
    model = ballast.TreesClassifier(**QUICK_TREES, pipeline=["cech"]).fit(CLOUDS, LABELS)
    with ThreadPoolExecutor(4) as executor:
        actual = list(executor.map(lambda cloud: model.predict_proba([cloud])[0], CLOUDS * 4))
    np.testing.assert_array_equal(actual, model.predict_proba(CLOUDS * 4))


def test_interrupted_fit_leaves_the_estimator_usable():
    clouds, labels = make_clouds(200)
    model = ballast.TreesClassifier(rounds=100_000, early_stopping=False, n_jobs=1)
    signal_times = []

    def interrupt():
        signal_times.append(time.monotonic())
        os.kill(os.getpid(), signal.SIGINT)

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.3, interrupt)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            model.fit(clouds, labels)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous_handler)
    assert time.monotonic() - signal_times[0] < 1
    with pytest.raises(NotFittedError):
        model.predict(clouds)
    assert model.set_params(**QUICK_TREES).fit(clouds, labels).score(clouds, labels) > 0.9


def list_short_calls(estimator, clouds, monkeypatch):
    """Return, for each cloud, whether `transform` gave up interruptibility."""
    flags = []
    make_context = ballast._core.Context
    estimator.fit(clouds)
    monkeypatch.setattr(
        ballast._core, "Context", lambda *args: flags.append(args[3]) or make_context(*args)
    )
    for cloud in clouds:
        estimator.transform([cloud])
    return flags


@pytest.mark.parametrize(
    ("stage_class", "max_seconds", "expected"),
    [
        (ballast.Cech, 100, [False, True, True, False]),
        (ballast.Cech, 0, [False] * 4),
        (ballast.Rips, 100, [False] * 4),
    ],
)
def test_only_a_call_known_to_be_short_skips_the_worker(
    stage_class, max_seconds, expected, monkeypatch
):
    monkeypatch.setattr(ballast._base, "_MAX_SHORT_CALL_SECONDS", max_seconds)
    clouds = [CLOUDS[0][:point_count] for point_count in (20, 20, 10, 21)]
    assert list_short_calls(stage_class(), clouds, monkeypatch) == expected


def get_resident_bytes():
    gc.collect()
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def test_repeated_predictions_leak_no_memory():
    stage = ballast.Cech()
    model = ballast.TreesClassifier(**QUICK_TREES).fit(stage.fit_transform(CLOUDS), LABELS)
    cloud = CLOUDS[0]

    def predict_repeatedly(count):
        for _ in range(count):
            model.predict(stage.transform([cloud]))
        return get_resident_bytes(), sys.getrefcount(cloud), sys.getallocatedblocks()

    before, after = predict_repeatedly(500), predict_repeatedly(10_000)
    assert after[0] - before[0] < 500_000
    assert after[1] == before[1]
    assert after[2] - before[2] < 1000


def test_repeated_errors_leak_no_memory():
    stage = ballast.Cech().fit(CLOUDS)
    invalid_cloud = np.full((500, 2), np.nan)

    def fail_repeatedly(count):
        for _ in range(count):
            with contextlib.suppress(ValueError):
                stage.transform([CLOUDS[0], invalid_cloud])
                pytest.fail("expected a ValueError")
        return get_resident_bytes(), sys.getrefcount(invalid_cloud)

    before, after = fail_repeatedly(100), fail_repeatedly(1000)
    assert after[0] - before[0] < 500_000
    assert after[1] == before[1]


def test_three_ranks_equal_one_process(tmp_path):
    pytest.importorskip("mpi4py")
    if "BALLAST_LAUNCHER" not in os.environ:
        pytest.skip("BALLAST_LAUNCHER is not set")
    import mpi_program

    launcher = shlex.split(os.environ["BALLAST_LAUNCHER"])
    command = [*launcher, "3", sys.executable, "-m", "mpi4py", mpi_program.__file__, tmp_path]
    subprocess.run(command, check=True, timeout=240)
    expected = mpi_program.compute_results(None, slice(None), tmp_path / "serial.h5")
    np.testing.assert_equal(dict(np.load(tmp_path / "results.npz")), expected)
    expected_bits = read_model_bits(tmp_path / "serial.h5")
    np.testing.assert_equal(read_model_bits(tmp_path / "model.h5"), expected_bits)
