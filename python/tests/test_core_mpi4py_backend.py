import json
import os

import pytest

from core_support import run_script

SCRIPT = """
    import json, pickle, signal, time
    from mpi4py import MPI

    comm = MPI.COMM_WORLD
    bounds = [0, 15, 15, 24]  # rank 1 has no items
    sample = make_labelled_sample(bounds[comm.rank], bounds[comm.rank + 1])
    context = _core.Context(comm=comm)

    def get_error(function):
        try:
            function()
        except BaseException as error:
            return f"{type(error).__name__}: {error}"

    def build_sample():
        return _core.Sample([_core.Channel("cloud")], [["text"] if comm.rank == 2 else []])

    def make_failing_context(action):
        return _core.Context(comm=comm, on_progress=lambda _: action() if comm.rank == 2 else None)

    def interrupt_filtration(signalled_rank):
        # Rank 0 is in a filtration that has no safe point, and the others wait for it.
        clouds = [np.random.default_rng(1).normal(size=(600, 10))] * (comm.rank == 0)
        sample = _core.Sample([_core.Channel("cloud")], [clouds])
        options = _core.TransformerOptions("[{type: rips, dimensions: [2]}]")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        comm.Barrier()
        signal.setitimer(signal.ITIMER_REAL, 0.3 * (comm.rank == signalled_rank))
        start = time.monotonic()
        error = get_error(lambda: _core.FittedTransformer.fit_transform(context, sample, options))
        return error, time.monotonic() - start - 0.3

    interrupting_context = make_failing_context(lambda: signal.raise_signal(signal.SIGINT))
    outcomes = {
        "input": get_error(lambda: context.run_and_sync_errors(build_sample)),
        "callback": get_error(lambda: fit_model(make_failing_context(lambda: 1 / 0), sample)),
        "interrupt": get_error(lambda: fit_model(interrupting_context, sample)),
        "is_equal": pickle.dumps(fit_model(context, sample)) == pickle.dumps(fit_model()),
        "waiting_rank": interrupt_filtration(1),
        "busy_rank": interrupt_filtration(0),
    }
    outcomes = comm.gather(outcomes)
    if comm.rank == 0:
        print(json.dumps(outcomes))
"""


@pytest.fixture(scope="module")
def outcomes():
    if "BALLAST_LAUNCHER" not in os.environ:
        pytest.skip("BALLAST_LAUNCHER is not set")
    result = run_script(SCRIPT, [*os.environ["BALLAST_LAUNCHER"].split(), "3"])
    assert result.returncode == 0, result.stderr
    ranks = json.loads(result.stdout)
    return {key: [rank[key] for rank in ranks] for key in ranks[0]}


def test_fit_on_three_ranks_equals_one_process(outcomes):
    assert outcomes["is_equal"] == [True] * 3


def test_invalid_input_of_one_rank_raises_on_all(outcomes):
    message = "ValueError: item 0, channel 'points': expected an array of real numbers, got str"
    assert outcomes["input"] == [message] * 3


def test_callback_exception_of_one_rank_raises_on_all(outcomes):
    types = [error.split(":")[0] for error in outcomes["callback"]]
    assert types == ["RuntimeError", "RuntimeError", "ZeroDivisionError"]


def test_interrupt_of_one_rank_raises_on_all(outcomes):
    assert [error.split(":")[0] for error in outcomes["interrupt"]] == ["KeyboardInterrupt"] * 3


@pytest.mark.parametrize("signalled_rank", ["waiting_rank", "busy_rank"])
def test_interrupt_in_a_long_filtration_raises_within_a_second(outcomes, signalled_rank):
    for error, delay_seconds in outcomes[signalled_rank]:
        assert error.startswith("KeyboardInterrupt")
        assert delay_seconds < 1
