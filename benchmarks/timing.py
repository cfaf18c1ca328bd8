"""Time a job beside its peers, and print it as a row of a Markdown table."""

import gc
import sys
import time
import tracemalloc
from collections.abc import Callable

Job = Callable[[], object]


def seconds(*jobs: Job, prepare: Job | None = None) -> list[float]:
    """Each job's best time. They take turns, and slow ones run fewer times."""
    best, spent = [float("inf")] * len(jobs), [0.0] * len(jobs)
    for _ in range(200):
        for number, job in enumerate(jobs):
            if spent[number] > 1.5:
                continue
            begun = time.perf_counter()
            if prepare:
                prepare()
            gc.disable()
            start = time.perf_counter()
            job()
            best[number] = min(best[number], time.perf_counter() - start)
            gc.enable()
            spent[number] += time.perf_counter() - begun
    return best


def peak_megabytes(job: Job) -> float:
    """What Python and numpy allocate at the peak of a job."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def duration(value: float) -> str:
    unit, factor = ("s", 1) if value >= 1 else ("ms", 1e3) if value >= 1e-3 else ("µs", 1e6)
    return f"{float(f'{value * factor:.3g}'):g} {unit}"


def heading(title: str) -> None:
    print(f"\n### {title}\n")
    print("| Job | Size | Gimbal Kit | Peer | Its figure | Ratio |\n|---|---|---|---|---|---|")


def row(
    name: str, size: str, ours: Job, peers: dict[str, Job] | None = None, prepare: Job | None = None
) -> None:
    ours_time, *times = seconds(ours, *(peers or {}).values(), prepare=prepare)
    if not peers:
        remark(name, size, duration(ours_time))
    for peer, its_time in zip(peers or {}, times, strict=True):
        ratio = f"{its_time / ours_time:.2f}x"
        remark(name, size, duration(ours_time), peer, duration(its_time), ratio)


def remark(
    name: str, size: str, result: str, peer: str = "", its_result: str = "", ratio: str = ""
) -> None:
    cells = (name, size, result, peer, its_result, ratio)
    print("|", *(f"{cell} |".lstrip() for cell in cells), flush=True)


def run(*sections: Job) -> None:
    """Run the sections named on the command line, or all."""
    for section in sections:
        if not sys.argv[1:] or section.__name__ in sys.argv[1:]:
            section()
