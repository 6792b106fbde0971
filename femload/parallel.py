"""One piece of work on many items, on all cores once that pays."""

import io
import math
import os
import pickle
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from queue import SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_WORKERS = 3.0  # seconds of work left. Starting them takes about one.
_ALL_WORKERS_BYTES, _BARE_WORKER_BYTES = 6e9, 1.5e8
_BATCH_SECONDS = 0.3
_AHEAD = 4  # batches for each worker, beyond what has been asked for: a run that is abandoned soon stops
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def in_order(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int | None = None, shared: Sequence[object] = ()
) -> Generator[Result, None, None]:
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
    """Stops short if the work cannot be copied, or if a worker fails: a true fault then shows in this process."""
    from concurrent.futures import ThreadPoolExecutor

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
    assignment, idle = cloudpickle.dumps((work, shared)), SimpleQueue[_Worker]()

    def ask(first: int) -> bytes:
        worker = idle.get()
        try:
            return worker.answer(cloudpickle.dumps(items[first : first + batch]))
        finally:
            idle.put(worker)

    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as stack:
        stack.callback((threads := ThreadPoolExecutor(count)).shutdown, cancel_futures=True)
        for _ in range(count):
            idle.put(worker := _Worker(assignment))
            stack.callback(worker.end)
        asking = (threads.submit(ask, first) for first in range(0, len(items), batch))
        asked = deque(islice(asking, _AHEAD * count))
        while asked:
            yield from _Unpacker(asked.popleft().result(), shared).load()
            asked.extend(islice(asking, 1))


class _Worker:
    """A process that Ctrl-C does not reach, and that ends when its input does, however its parent has ended.

    Libraries' pools run the user's script again, or can hang if they are interrupted as they start.
    """

    def __init__(self, assignment: bytes) -> None:
        self._unsent = assignment
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def answer(self, question: bytes) -> bytes:
        questions, answers = self._process.stdin, self._process.stdout
        assert questions and answers
        questions.writelines([self._unsent, question])
        questions.flush()
        self._unsent = b""
        return bytes(pickle.load(answers))

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


def _serve() -> None:
    import cloudpickle

    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the work prints must not mix with the answers
    work, shared = pickle.load(sys.stdin.buffer)
    positions = {id(one): i for i, one in enumerate(shared)}

    class Packer(cloudpickle.Pickler):
        def persistent_id(self, one: object) -> int | None:
            return positions.get(id(one))

    while True:
        Packer(packed := io.BytesIO()).dump([work(item) for item in pickle.load(sys.stdin.buffer)])
        pickle.dump(packed.getvalue(), answers)
        answers.flush()


class _Unpacker(pickle.Unpickler):
    def __init__(self, packed: bytes, shared: Sequence[object]) -> None:
        super().__init__(io.BytesIO(packed))
        self._shared = shared

    def persistent_load(self, position: int) -> object:
        return self._shared[position]


if __name__ == "__main__":
    try:
        _serve()
    finally:
        os._exit(0)  # quietly: its parent has gone, or will meet the same fault
