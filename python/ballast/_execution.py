"""The threads, progress output, communicator and errors of a call into the engine."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from typing import Any, TypeVar

import numpy as np

from . import _core
from ._errors import translate_message
from ._options import Parameter

_T = TypeVar("_T")


def get_seed(random_state: Any) -> int:
    if random_state is None:
        return _core.DEFAULT_SEED
    if isinstance(random_state, np.random.RandomState):
        return int(random_state.randint(2**31))
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if isinstance(random_state, Integral) and 0 <= int(random_state) < 2**63:
        return int(random_state)
    raise ValueError(
        "random_state must be None, an integer in [0, 2**63), a RandomState or a Generator, got "
        f"{random_state!r}"
    )


def _get_thread_count(n_jobs: Any) -> int:
    if n_jobs is None:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a non-zero integer, got {n_jobs!r}")
    if n_jobs == -1:
        return 0
    if n_jobs < 0:
        from joblib import cpu_count

        return max(1, int(cpu_count()) + 1 + int(n_jobs))
    return int(n_jobs)


class _ProgressPrinter:
    """Prints the completed percentage to standard error, whenever it increases."""

    def __init__(self, title: str, is_enabled: bool) -> None:
        self._title = title
        self._percentage = -1 if is_enabled else 100

    def __call__(self, fraction: float) -> None:
        percentage = int(100 * fraction)
        if percentage > self._percentage:
            self._percentage = percentage
            end = "\n" if percentage == 100 else ""
            print(f"\r{self._title}: {percentage}%", end=end, file=sys.stderr, flush=True)


class Execution:
    """One call of the estimator or function `title`, whose `parameters` are set to `arguments`."""

    def __init__(
        self,
        title: str,
        n_jobs: Any,
        verbose: Any,
        comm: Any = None,
        parameters: Sequence[Parameter] = (),
        arguments: Mapping[str, Any] | None = None,
        is_short: bool = False,
    ) -> None:
        if comm is not None and not hasattr(comm, "allgather"):
            raise ValueError(f"comm must be None or an mpi4py communicator, got {comm!r}")
        self.comm = comm
        self._caller = (title, parameters, arguments or {})
        printer = _ProgressPrinter(title, comm is None or comm.rank == 0) if verbose else None
        self.context = _core.Context(_get_thread_count(n_jobs), printer, comm, is_short)

    def call(self, function: Callable[..., _T], *args: Any, **kwargs: Any) -> _T:
        """Call the native `function` with the context, and translate its errors."""
        try:
            return function(self.context, *args, **kwargs)
        except ValueError as error:
            error.args = (translate_message(str(error), *self._caller),)
            raise

    def gather(self, value: _T) -> list[_T]:
        """Return the values of all ranks."""
        return [value] if self.comm is None else list(self.comm.allgather(value))

    def run_locally(self, function: Callable[[], _T]) -> _T:
        """Return `function()`. If it raises on any rank, all ranks raise."""
        return function() if self.comm is None else self.context.run_and_sync_errors(function)

    def get_seed(self, random_state: Any) -> int:
        """Return the seed of the first rank, as generators may differ between ranks."""
        return self.gather(self.run_locally(lambda: get_seed(random_state)))[0]
