"""Twenty browsers at once on one cold server. Each must show the number that the library gives."""

import threading
import time
from collections.abc import Iterator

import psutil

import milviz
from benchmarks.measuring import print_table, seconds
from benchmarks.serving import MILVIZ, chromium, serve
from milviz.evaluation.prototypes import study_prototypes
from milviz.lessons import lesson
from milviz.runtime.wording import short

_ROUNDS = 2
_PATIENCE_MS = 300_000


def main() -> None:
    headings = ("round", "right answers", "errors", "until the last", "server's CPU time")
    print_table((*headings, "server's peak memory"), _rows())


def _rows() -> Iterator[tuple[object, ...]]:
    rounds = [_visits(seed) for seed in range(_ROUNDS)]
    with serve(MILVIZ) as (address, process_id), chromium() as browser:
        server = psutil.Process(process_id)
        pages = [browser.new_context().new_page() for _ in rounds[0]]
        for number, visits in enumerate(rounds, start=1):
            memory, over = [0], threading.Event()
            threading.Thread(target=_watch, args=(server, memory, over), daemon=True).start()
            start, busy = time.perf_counter(), sum(server.cpu_times()[:2])
            for page, (path, _) in zip(pages, visits, strict=True):
                page.goto(address + path, wait_until="commit", timeout=_PATIENCE_MS)
            for page, (_, expected) in zip(pages, visits, strict=True):
                page.get_by_text(expected).first.wait_for(timeout=_PATIENCE_MS)
            taken, busy = time.perf_counter() - start, sum(server.cpu_times()[:2]) - busy
            over.set()
            errors = sum(page.get_by_test_id("stAlertContentError").count() for page in pages)
            peak = f"{max(memory) / 1e6:.0f} MB"
            yield number, len(visits), errors, seconds(taken), seconds(busy), peak


def _watch(server: psutil.Process, memory: list[int], over: threading.Event) -> None:
    while not over.wait(0.1):
        memory.append(server.memory_info().rss)


def _visits(turn: int) -> list[tuple[str, str]]:
    """Twenty addresses, with text that must appear. Seeds and pairs change with each round."""
    visits = []
    for name in ("musk1", "musk2", "elephant", "corel10"):
        bags, other = milviz.standardize(milviz.load(name)), turn + 1
        for measure in ("mean_min", "emd"):
            value = short(milviz.pairwise(bags[:1], [bags[other]], measure)[0, 0], 5)
            path = f"/dissimilarity?data={name}&measure={measure}&first=0&second={other}"
            visits.append((path, f"to bag {bags.ids[other]}: {value}"))
    for seed in range(4 * turn, 4 * turn + 4):
        result = milviz.evaluate(milviz.load("musk1"), "hausdorff+knnd", random_state=seed)
        visits.append((f"/classify?methods=hausdorff%2Bknnd&seed={seed}", result.score_text))
        encoder = milviz.PrototypeEncoder(3, random_state=seed)
        study = study_prototypes(milviz.make_three_class(random_state=0), encoder)
        path = f"/prototypes?data=three_class&view=before_after&seed={seed}"
        visits.append((path, f"Before: held-out MAP {study.held_out_map(study.before):.2f}"))
        distance = float(seed + 3)
        conclusion = lesson("outlier").run(distance).conclusion.replace("**", "")
        visits.append((f"/learn?lesson=outlier&distance={distance}", conclusion))
    return visits
