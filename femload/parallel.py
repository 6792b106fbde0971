"""One piece of work on many items, on all cores once that pays."""

import io
import math
import pickle
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_WORKERS = 3.0  # seconds of work left. Starting them takes about one.
_ALL_WORKERS_BYTES, _BARE_WORKER_BYTES = 6e9, 1.5e8
_BATCH_SECONDS = 0.3
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_assignment: list[Any] = []  # in a worker: the work, and the objects that it shares with its parent


def in_order(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int | None = None, shared: Sequence[object] = ()
) -> Iterator[Result]:
    """`work` of each item. The first are done here, and show whether the rest are worth worker processes.

    There are at most `workers`, by default one a core, and no more than copies of `work` fit in 6 GB.
    A result that refers to one of the `shared` objects refers to this process's own, which is never sent back.
    """
    done, spent = 0, 0.0
    for item in items:
        # The first item fills caches, so it is no guide to the others.
        each = spent / max(done - 1, 1)
        if workers != 1 and len(items) - done > 1 and each * (len(items) - done) > _WORTH_WORKERS:
            break
        start = time.perf_counter()
        result = work(item)
        spent += (time.perf_counter() - start) * (done > 0)
        done += 1
        yield result
    else:
        return
    for result in _by_workers(work, items[done:], workers, shared, math.ceil(_BATCH_SECONDS / each)):
        done += 1
        yield result
    yield from map(work, items[done:])


def _by_workers(
    work: Callable[[Item], Result], items: Sequence[Item], most: int | None, shared: Sequence[object], batch: int
) -> Iterator[Result]:
    """Stops short if the work cannot be copied to workers, or if the system ends one for want of memory."""
    import cloudpickle
    import loky

    arrays: list[pickle.PickleBuffer] = []
    try:
        size = len(cloudpickle.dumps(work, buffer_callback=arrays.append)) + sum(one.raw().nbytes for one in arrays)
    except (TypeError, pickle.PicklingError):
        return
    room = int(_ALL_WORKERS_BYTES // (_BARE_WORKER_BYTES + 2 * size))
    if (count := min(most or loky.cpu_count(), math.ceil(len(items) / batch), room)) < 2:
        return
    # Unlike the standard library's, these workers do not run the user's script again, so it needs no guard.
    pool = loky.ProcessPoolExecutor(
        count, initializer=_begin, initargs=(cloudpickle.dumps((work, shared)),), env=_ONE_THREAD
    )
    try:
        for packed in pool.map(_do, (items[first : first + batch] for first in range(0, len(items), batch))):
            yield from _Unpacker(packed, shared).load()
    except loky.BrokenProcessPool:
        return
    finally:
        pool.shutdown(kill_workers=True)


def _begin(assignment: bytes) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent is interrupted too, and ends its workers
    _assignment[:] = pickle.loads(assignment)


def _do(items: Sequence[object]) -> bytes:
    import cloudpickle

    work, shared = _assignment
    positions = {id(one): i for i, one in enumerate(shared)}

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, one: object) -> int | None:
            return positions.get(id(one))

    Packer(packed := io.BytesIO()).dump([work(item) for item in items])
    return packed.getvalue()


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: bytes, shared: Sequence[object]) -> None:
        super().__init__(io.BytesIO(packed))
        self._shared = shared

    def persistent_load(self, position: int) -> object:
        return self._shared[position]
