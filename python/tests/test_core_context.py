import multiprocessing
import os
import resource
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal

from ballast import _core
from core_support import fit_model, make_clouds, predict_scores, run_script


def run_on_thread(function):
    with ThreadPoolExecutor(1) as executor:
        return executor.submit(function).result()


# The main thread delegates to a worker, and other threads compute directly.
on_both_threads = pytest.mark.parametrize(
    "run", [lambda function: function(), run_on_thread], ids=["main_thread", "other_thread"]
)


@on_both_threads
def test_on_progress_is_called_on_the_calling_thread_up_to_one(run):
    calls = []

    def fit():
        fit_model(_core.Context(on_progress=lambda x: calls.append((threading.get_ident(), x))))
        return threading.get_ident()

    thread_id = run(fit)
    assert calls == sorted(calls)
    assert {call[0] for call in calls} == {thread_id}
    assert calls[0][1] < calls[-1][1] == 1


@on_both_threads
def test_on_progress_exception_propagates_unchanged(run):
    with pytest.raises(ZeroDivisionError):
        run(lambda: fit_model(_core.Context(on_progress=lambda _: 1 / 0)))


def test_on_progress_may_start_another_computation():
    model = fit_model()
    scores = []
    fit_model(_core.Context(on_progress=lambda _: scores.append(predict_scores(model))))
    assert_array_equal(scores[0], predict_scores(model))


def test_concurrent_fits_equal_a_single_fit():
    with ThreadPoolExecutor(3) as executor:
        futures = [executor.submit(fit_model) for _ in range(3)]
        expected = predict_scores(fit_model())
    for future in futures:
        assert_array_equal(predict_scores(future.result()), expected)


@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
def test_fit_works_in_a_forked_child():
    expected = predict_scores(fit_model(_core.Context(thread_count=2)))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_array_equal(predict_scores(pool.apply_async(fit_model).get(timeout=60)), expected)


def test_repeated_calls_leak_neither_memory_nor_threads():
    model = fit_model()
    cloud = make_clouds(1)[0]

    def measure_usage_after(call_count):
        for _ in range(call_count):
            model.predict(_core.Context(), _core.Sample([_core.Channel("cloud")], [[cloud]]))
        with open("/proc/self/statm") as statm:
            resident_bytes = int(statm.read().split()[1]) * resource.getpagesize()
        return resident_bytes, len(os.listdir("/proc/self/task"))

    initial_bytes, initial_thread_count = measure_usage_after(500)
    final_bytes, final_thread_count = measure_usage_after(10_000)
    assert final_bytes - initial_bytes < 300_000
    assert final_thread_count <= initial_thread_count


def test_interrupt_in_a_long_filtration_leaves_the_process_usable():
    # The filtration is still running when the process exits.
    result = run_script("""
        import signal, sys, time
        cloud = np.random.default_rng(1).normal(size=(600, 10))
        sample = _core.Sample([_core.Channel("cloud")], [[cloud]])
        options = _core.TransformerOptions("[{type: rips, dimensions: [2]}]")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        start = time.monotonic()
        try:
            _core.FittedTransformer.fit_transform(_core.Context(), sample, options)
        except KeyboardInterrupt:
            print(time.monotonic() - start - 0.2)
        fit_model()
        sys.exit(7)
    """)
    assert (result.returncode, result.stderr) == (7, "")
    assert float(result.stdout) < 1


def test_interpreter_exits_while_daemon_threads_compute():
    result = run_script("""
        import threading, time
        def fit_forever(context, sample):
            while True:
                fit_model(context, sample)
        for context in (_core.Context(), _core.Context(on_progress=abs)):
            arguments = (context, make_labelled_sample())
            threading.Thread(target=fit_forever, args=arguments, daemon=True).start()
        time.sleep(0.2)
    """)
    assert (result.returncode, result.stderr) == (0, "")
