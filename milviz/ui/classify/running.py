"""Cross-validation for the page: results are cached a method at a time, and can be exported."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from milviz.bags import Bags
from milviz.classifiers.methods import find_method
from milviz.evaluation.classification import evaluate, evaluate_each
from milviz.evaluation.cost import estimate_evaluation
from milviz.evaluation.result import Evaluation, score_columns
from milviz.report.ranking import cautions
from milviz.runtime.estimate import Estimate
from milviz.ui.cache import MISSING, RESULTS, key_of
from milviz.ui.classify.setup import Setup
from milviz.ui.export import download_table, show_python
from milviz.ui.jobs import Stopped, compute
from milviz.ui.runner import Job
from milviz.ui.text import escape

Results = dict[str, Evaluation]
Options = dict[str, Any]

# Seconds on one thread. Beyond the longest, a first look is not worth doing a repeat twice.
_FIRST_LOOK_SECONDS, _LONGEST_FIRST_LOOK = 0.4, 2


def cross_validate(
    setup: Setup, methods: Sequence[str], show_partial: Callable[[Results], None] | None = None
) -> Results:
    """Results in the order of ``methods``. Only those that no view has yet are computed."""
    known = _known(setup.bags, methods, setup.options)
    due = [name for name in methods if name not in known]
    try:
        return compute(
            partial(_evaluate, setup.bags, methods, setup.options),
            label="Cross-validation",
            estimate=lambda: estimate(setup, due, setup.runs[0]),
            show_partial=show_partial,
        )
    except Stopped:
        if known and show_partial is not None:
            show_partial(known)
            st.caption(f"{len(known)} of {len(methods)} had finished. Start again to add the rest.")
            _offer_scores(known)
        raise


def first_look(setup: Setup, methods: Sequence[str]) -> Results | None:
    """The first repeat of the methods that are quick, to show while the whole is computed.

    None if that would gain nothing, and on later runs with the same settings.
    """
    known = _known(setup.bags, methods, setup.options)
    key = key_of((setup.bags, methods, setup.options))
    due = [name for name in methods if name not in known]
    if setup.runs[0] == 1 or not due or st.session_state.get("_first_look") == key:
        return None
    st.session_state["_first_look"] = key

    sums = [estimate(setup, due[: at + 1], 1, n_jobs=1).seconds for at in range(len(due))]
    # Methods that share the first one's matrices cost little more than it does.
    limit = min(max(_FIRST_LOOK_SECONDS, 1.5 * sums[0]), _LONGEST_FIRST_LOOK)
    quick = [name for name, seconds in zip(due, sums, strict=True) if seconds < limit]
    if all(find_method(name).family == "baseline" for name in quick):
        return None
    call = partial(_first_repeat, setup.bags, quick, setup.options | {"repeats": 1})
    return _in_order(methods, known | compute(call, label="Cross-validation"))


def _first_repeat(bags: Bags, methods: list[str], options: Options, progress: Job) -> Results:
    results = evaluate_each(bags, methods, **options, progress=progress)
    return {each.method: each for each in results}


def _evaluate(
    bags: Bags, methods: Sequence[str], options: Options, progress: Job, client: Any
) -> Results:
    progress.partial = done = _known(bags, methods, options)
    due = [name for name in methods if name not in done]
    for result in evaluate_each(bags, due, **options, client=client, progress=progress):
        # With many bags and classes this takes a while, so it belongs in the job.
        _ = result.interval
        RESULTS.put(_key(bags, result.method, options), result)
        progress.partial = done = _in_order(methods, done | {result.method: result})
    return done


def _known(bags: Bags, methods: Sequence[str], options: Options) -> Results:
    cached = {name: RESULTS.get(_key(bags, name, options)) for name in methods}
    return {name: result for name, result in cached.items() if result is not MISSING}


def _key(bags: Bags, method: str, options: Options) -> Hashable:
    return key_of(partial(evaluate, bags, method, **options))


def _in_order(methods: Sequence[str], results: Results) -> Results:
    return {name: results[name] for name in methods if name in results}


def estimate(setup: Setup, methods: list[str], repeats: int, n_jobs: int | None = None) -> Estimate:
    shape = {name: setup.options[name] for name in ("standardize", "metric", "task")}
    return estimate_evaluation(setup.bags, methods, repeats, setup.runs[1], n_jobs=n_jobs, **shape)


def _offer_scores(results: Results) -> None:
    download_table("Folds and scores (CSV)", "scores", lambda: score_columns(results.values()))


def offer_results(setup: Setup, results: Results, *figure_code: str) -> None:
    """The download, and a script that ends with the lines of ``figure_code``."""
    _offer_scores(results)
    lines = ["methods = [", *(f"    {name!r}," for name in results), "]"]
    lines += call_lines("results = milviz.compare", ["bags", "methods"], setup.options)
    show_script(
        setup, [*lines, "for result in results.values():", "    print(result)", *figure_code]
    )


def call_lines(start: str, arguments: list[str], options: Mapping[str, Any]) -> list[str]:
    keywords = [f"{name}={value!r}" for name, value in options.items() if value is not None]
    return [f"{start}(", *(f"    {each}," for each in (*arguments, *keywords)), ")"]


def show_script(setup: Setup, lines: list[str]) -> None:
    ungrouping = ["bags = bags.replace(groups=bags.ids)"] if setup.ignores_groups else []
    show_python("\n".join([*ungrouping, *lines]))


def warn_of_failures(results: Results) -> None:
    for sentence in cautions(results.values()):
        st.warning(escape(sentence), icon=":material/warning:")
