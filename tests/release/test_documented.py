"""What the manuals of 0.1.0 and 0.2.0 showed still works: examples, names, flags and addresses.

Remove an entry only together with its upgrade step in CHANGELOG.md.
"""

import inspect
import pkgutil
import re
import shlex
from importlib import import_module
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

import milviz
from milviz.cli import main
from milviz.runtime import limits
from tests.test_docs import PAGES, scripts
from tests.ui.app import assert_healthy, open_page

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.DataNote")

HERE = Path(__file__).parent
# Each name below milviz, with its documented arguments. A * stands before those shown by keyword.
NAMES = {
    "load": "source * bag label group instance_name instance_label x y ignore keep missing header "
    "decimal sheet encoding embedding labelled dtype text patches patch_size features data_dir",
    "Bags": "arrays labels ids groups * metadata instance_metadata dtype",
    "Bags.from_instances": "instances sizes",
    "standardize": "bags",
    "relabel": "bags column",
    "pairwise": "bags other measure * metric approximate n_jobs progress client",
    "associations": "* squared",
    "instance_kinds": "bags",
    "evaluate": "bags method * positive repeats folds random_state",
    "compare": "bags methods * positive repeats folds random_state",
    "fit": "bags method",
    "predict": "model known new",
    "evaluate_retrieval": "bags method * n_prototypes repeats protocol train_on_queries n_jobs",
    "PrototypeEncoder": "n_prototypes * recipe gamma max_iter confine targets init cost normalize "
    "pairs_per_bag random_state",
    "report.report_html": "bags * n_jobs progress client",
    "retrieval.read_pairs": "",
    "datasets.check_health": "bags",
    "datasets.shrink": "bags how most",
    "datasets.DataNote": "",
    "datasets.drawn.from_drawing": "",
    **{f"datasets.make_{name}": "" for name in ("concept", "shift", "outliers", "spread")},
    **{f"datasets.make_{name}": "" for name in ("three_class", "dose", "sites")},
    "dissimilarity.explain": "",
    "dissimilarity.explain_instances": "",
    "dissimilarity.estimate_pairwise": "bags measure",
    "dissimilarity.MMD": "width",
    "dissimilarity.geometry.is_squared": "",
    "inspection.confounding.confounders": "bags",
    "evaluation.classification.evaluate_each": "* standardize metric n_representatives task "
    "hold_out n_jobs progress client",
    "evaluation.verdict.concept_or_distribution": "",
    "evaluation.few_bags.wrong_when_left_out": "* standardize",
    "evaluation.prototypes.search": "* by marked",
    "classifiers.APR": "* tau epsilon margin",
    "classifiers.DiverseDensity": "* n_restarts max_iter race",
    "classifiers.MILBoost": "* n_rounds max_step",
    "classifiers.MISVM": "* kernel C sigma",
    "classifiers.MILES": "* penalty sigma",
    "classifiers.SimpleMIL": "* combine shrinkage",
    "classifiers.SummaryLDA": "* summary",
    "classifiers.BagOfWords": "* n_words C",
    "classifiers.CitationKNN": "* n_references n_citers measure",
    "classifiers.NearestBags": "measure * metric k",
    "classifiers.SpaceNeighbours": "* measure",
    "classifiers.SpaceParzen": "* measure width",
    "classifiers.SpaceSVM": "* measure",
    "classifiers.KernelSVM": "* measure C",
    "classifiers.AttentionClassifier": "* pooling",
    **{
        f"classifiers.{method}{kind}": ""
        for method in ("KernelRidge", "Kinds", "Trees", "Auto")
        for kind in ("Classifier", "Regressor")
    },
    "classifiers.InstanceClassifier": "",
    "plots.picture_figure": "* scores",
    "plots.sentences_html": "* scores",
    "plots.matched_pictures_figure": "",
    "plots.gallery_figure": "* framed",
    "plots.instances_figure": "* colour_by",
}
MEASURES = "min_min mean_min sum_min mean_mean hausdorff modified_hausdorff mahalanobis emd "
MEASURES += "assignment mmd approximate_emd min,min,max,max,mean"
METHODS = (
    "auto apr_0.999 apr_0.995 diverse_density milboost mi_svm_linear mi_svm_rbf miles simple_mil "
    "simple_mil_vote simple_mil_mean lda_mean lda_extremes bag_of_words_10 bag_of_words_100 "
    "citation_knn bag_size attention kinds trees summary_ridge emd+knnd emd+knn emd+parzen emd+svm "
    "emd+kernel_svm emd+ridge"
)
RESULTS = {
    "binary": "auc fold_aucs average_precision sd spread scores instance_scores chosen seconds "
    "confusion score interval chance_band predictions tested to_frame",
    "multiclass": "class_aucs balanced_accuracy confusion",
    "regression": "r2 spearman",
}
READING = (
    "--bag a --bag b --label a --group a --instance-name a --instance-label a --x a --y a "
    "--ignore a --keep a --missing drop_rows --header --no-header --decimal , --sheet a --labelled "
    "--no-labelled --encoding cp1250 --embedding a --text a --patches 4 --patch-size 8 "
    "--features math:sin --dtype float32 --data-dir a"
)
COMMANDS = [
    "a.csv --no-browser --port 8501 --base-path /milviz --max-upload-mb 50 --max-decoded-mb 300 "
    "--cache-mb 2000 --kept-mb 2000 --scheduler a",
    f"inspect a.csv --json {READING}",
    f"pairwise musk1 --measure emd --approximate --no-standardize -o a.csv {READING}",
    "evaluate musk1 --method auto miles --positive a --task multiclass --hold-out site --json "
    f"--scheduler a -m auto -o a.csv {READING}",
    f"predict known.csv new.csv -m attention -o a.csv {READING}",
    f"report musk1 --measure approximate_mean_min -o a.html {READING}",
    "reproduce --paper 2015 --show",
    "reproduce --dataset 'news_*' --method 'emd+*' miles --repeats 10 --seed 1 --output a --again "
    "--data-dir a --sival a --jobs 2 --scheduler a",
]
LESSONS = "bags operators outlier concept earth space attention prototypes leakage site"
DATA = "three_class concept shift outliers spread dose sites"
ADDRESSES = [
    *(f"/{page}?data=three_class" for page in ("dissimilarity", "prototypes", "retrieve")),
    *(
        "/classify?data=concept",
        "/papers",
        "/data?view=health",
        "/instances?data=concept&view=telling",
    ),
    *("/learn?lesson=outlier&predict=0", "/learn?lesson=outlier&distance=12"),
    *(f"/data?data={name}" for name in DATA.split()),
    *(f"/playground?view={each}" for each in ("hausdorff", "plant", "mean", "closest", "together")),
]


def _examples():
    """Those that today's manual no longer has. The tests of the manual run the others."""
    today = {script for page in PAGES for script in scripts(page)}
    for section in (HERE / "examples.txt").read_text(encoding="utf-8").split("\n#### ")[1:]:
        title, _, script = section.partition("\n")
        if script not in today:
            yield pytest.param(script, id=title)


@pytest.mark.parametrize("script", list(_examples()))
def test_an_example_runs(script, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(script, {"__name__": "__main__"})


@pytest.mark.parametrize("name", NAMES)
def test_a_name_takes_its_arguments(name):
    found = pkgutil.resolve_name(f"milviz.{name}")
    in_order, _, keywords = (part.split() for part in NAMES[name].partition("*"))
    if in_order or keywords:
        signature = inspect.signature(found)
        assert list(signature.parameters)[: len(in_order)] == in_order
        signature.bind_partial(**dict.fromkeys(keywords))


def test_methods_measures_metrics_and_lessons_keep_their_names():
    assert set(METHODS.split()) <= set(milviz.classifiers.METHODS)
    assert all(map(milviz.dissimilarity.resolve_measure, MEASURES.split()))
    metrics = {"sqeuclidean", "euclidean", "manhattan", "cosine", "tanimoto"}
    assert metrics <= set(milviz.dissimilarity.METRICS)
    assert all(callable(milviz.lessons.lesson(name).run) for name in LESSONS.split())


@pytest.mark.parametrize("task", RESULTS)
def test_a_result_keeps_its_attributes(task):
    make = milviz.datasets.make_dose if task == "regression" else milviz.make_three_class
    result = milviz.evaluate(make(random_state=0), "summary_ridge", task=task, repeats=2, folds=2)
    assert [name for name in RESULTS[task].split() if not hasattr(result, name)] == []


@pytest.mark.parametrize("line", COMMANDS, ids=lambda line: re.sub(" .*", "", line))
def test_a_command_takes_its_flags(line, monkeypatch):
    words, ran = shlex.split(line), []
    command = import_module(f"milviz.commands.{'launch' if words[0] == 'a.csv' else words[0]}")
    monkeypatch.setattr(command, "run", ran.append)
    assert (main(words), len(ran)) == (0, 1)


def test_variables_keep_their_meaning(monkeypatch, tmp_path):
    from milviz.datasets.downloads import DATA_DIR_VARIABLE
    from milviz.papers.store import user_results_folder
    from milviz.ui.browser import KEPT_VARIABLE
    from milviz.ui.cache import CACHE_VARIABLE

    monkeypatch.setenv("MILVIZ_MAX_DECODED_MB", "3")
    monkeypatch.setenv("MILVIZ_MAX_UPLOAD_MB", "2")
    monkeypatch.setenv("MILVIZ_RESULTS", str(tmp_path))
    assert (limits.decoded_limit(), limits.upload_limit()) == (3 * 2**20, 2 * 2**20)
    assert user_results_folder() == tmp_path
    names = "MILVIZ_CACHE_MB", "MILVIZ_KEPT_MB", "MILVIZ_DATA_DIR"
    assert names == (CACHE_VARIABLE, KEPT_VARIABLE, DATA_DIR_VARIABLE)


@pytest.mark.parametrize("address", ADDRESSES)
def test_an_address_opens_as_it_says(address):
    parts = urlsplit(address)
    asked = dict(parse_qsl(parts.query))
    app = open_page(parts.path[1:], **asked)
    assert_healthy(app)
    for name, value in asked.items():
        kept = app.query_params[name]
        assert kept == value or float(kept) == float(value)
