"""The fresh process of one call: python -m timing.child TASK. It replaces the task's file with the result."""

import gc
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path

from timing.jobs import Answer, Work, turns


def timed(setup: Callable[[], Work]) -> tuple[float, Answer]:
    """Each turn is set up afresh, so that nothing cached on the inputs flatters the next."""
    gc.collect()
    work = setup()
    start = time.perf_counter()
    result = work()
    seconds = time.perf_counter() - start
    answer = result if isinstance(result, Answer) else Answer()
    return seconds * answer.scale, answer


def best(setup: Callable[[], Work], warm_up: Callable[[], Work] | None, repeats: int | None) -> tuple[float, Answer]:
    if warm_up:
        timed(warm_up)
    return min((timed(setup) for _ in turns(repeats)), key=lambda turn: turn[0])


if __name__ == "__main__":
    task = Path(sys.argv[1])
    task.write_bytes(pickle.dumps(pickle.loads(task.read_bytes())()))
