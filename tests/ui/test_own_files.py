"""Nothing that a visitor has uploaded or corrected is lost, and nothing said about it is stale."""

import gc
import io
import weakref
import zipfile

import numpy as np
import pytest
import scipy.sparse
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager

from milviz.io.options import Options
from milviz.ui import browser
from milviz.ui.data.opening import options_as_text, options_from_text
from tests.io.writers import example, h5ad
from tests.ui.app import assert_healthy, figures, open_page, run_shown_python
from tests.ui.test_shell import address, go_to

pytestmark = pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote")

CELLS = "patient;slide;label;area;ratio\n" + "".join(
    f"p{row // 6};s{row // 3};{('ill', 'well')[row // 6 % 2]};{row},5;{row * 7 % 5},25\n"
    for row in range(24)
)
OTHER = "bag,label,f1\na,0,1.5\na,0,2.5\nb,1,3.5\nb,1,0.5\n"
SLIDES = {f"s{k}.csv": f"f1,f2\n{k}.5,1.5\n2.5,{k}.25\n" for k in range(8)}
SLIDES["labels.csv"] = "slide,patient,label\n" + "".join(
    f"s{k},p{k // 2},{k // 4}\n" for k in range(8)
)


def drop(app, files):
    encoded = {
        name: each.encode() if isinstance(each, str) else each for name, each in files.items()
    }
    uploads = [(name, content, "text/plain") for name, content in encoded.items()]
    return app.file_uploader[0].set_value(uploads).run()


def by_patient():
    app = drop(open_page("data"), {"cells.csv": CELLS})
    return app.selectbox("read_bag").select("patient").run()


def bags(app):
    return app.session_state["_dataset"].bags


def test_a_reload_keeps_the_upload_and_its_corrections(same_browser):
    app = by_patient()
    assert address(app)["read_bag"] == "patient"
    reloaded = open_page("data", **address(app))
    assert bags(reloaded) is bags(app)
    assert reloaded.selectbox("read_bag").value == "patient"
    assert not reloaded.warning


def test_a_link_shows_another_browser_nothing_but_reads_their_copy_in_the_same_way(monkeypatch):
    monkeypatch.setattr(browser, "_token", lambda: "owner")
    owner = by_patient()
    go_to(owner, "dissimilarity")
    monkeypatch.setattr(browser, "_token", lambda: "colleague")
    colleague = open_page("dissimilarity", **address(owner))
    assert colleague.session_state["_dataset"] is None
    drop(colleague, {"cells.csv": CELLS})
    assert figures(colleague) == figures(owner) != []
    assert not colleague.warning


def test_a_links_options_that_do_not_suit_the_file_can_be_dropped():
    app = open_page("data", data="upload", file="0", read_embedding="X_pca")
    assert "no embedding" in drop(app, {"other.csv": OTHER}).error[0].value
    next(button for button in app.button if "without my" in button.label).click().run()
    assert len(bags(app)) == 2


def test_each_tab_reloads_to_its_own_file_and_reading(same_browser):
    first = by_patient()
    second = open_page("data", **address(first))
    second.selectbox("read_bag").select("slide").run()
    assert len(bags(open_page("data", **address(first)))) == 4
    drop(open_page("data", **address(first)), {"other.csv": OTHER})
    assert len(bags(first.run())) == len(bags(open_page("data", **address(first)))) == 4


@pytest.mark.parametrize(
    "options",
    [
        Options(bag=["a;b", 'c"'], label="", ignore=["x"], header=False),
        Options(bag="a;b", keep=["é", "0"], decimal=",", encoding="cp1250", embedding="X_pca"),
    ],
)
def test_reading_options_come_back_from_their_text(options):
    assert options_from_text(options_as_text(options)) == options


def test_the_decimal_mark_leaves_corrections_and_a_lost_column_is_announced():
    app = by_patient().selectbox("read_decimal").select(",").run()
    assert len(bags(app)) == 4
    app.selectbox("read_header").select(False).run()
    assert "no column patient" in app.warning[0].value


def test_the_positive_class_outlasts_a_change_of_group():
    app = drop(open_page("data"), {"cells.csv": CELLS})
    go_to(app, "classify", methods="knnd", repeats="1")
    other = ({"ill", "well"} - {app.selectbox("positive").value}).pop()
    app.selectbox("positive").select(other).run()
    go_to(app, "data")
    before = bags(app).fingerprint
    app.selectbox("read_group").select("").run()
    assert bags(app).fingerprint != before
    go_to(app, "classify")
    assert app.selectbox("positive").value == other


def test_a_broken_upload_leaves_the_loaded_files_controls():
    app = drop(by_patient(), {"model.pkl": b"\x80\x04N."})
    assert "pickle" in app.error[0].value
    app.selectbox("read_bag").select("slide").run()
    assert_healthy(app)
    assert len(bags(app)) == 8


def test_there_is_a_way_back_from_a_wrong_file():
    app = drop(by_patient(), {"other.csv": OTHER})
    assert len(bags(app)) == 2
    assert len(bags(app.button("previous_file").click().run())) == 4
    assert "other" in app.button("previous_file").label


def test_do_not_load_takes_the_file_out_of_use():
    app = drop(open_page("data"), {"gap.csv": OTHER + "b,1,\n"})
    assert "still show MUSK1" in app.warning[0].value
    assert len(bags(app.radio("read_missing").set_value("drop_rows").run())) == 2
    app.radio("read_missing").set_value("error").run()
    assert "Nothing is loaded" in app.warning[0].value
    assert app.session_state["_dataset"] is None
    assert len(bags(app.radio("read_missing").set_value("impute").run())) == 2


def test_under_another_data_set_the_file_is_not_called_loaded():
    app = by_patient().selectbox("data").select("musk1").run()
    assert not app.success
    assert "The pages show MUSK1" in app.info[0].value
    next(button for button in app.button if button.label == "Use my file").click().run()
    assert "4 bags" in app.success[0].value


def test_a_replaced_or_removed_upload_leaves_memory(same_browser):
    app = by_patient()
    go_to(app, "dissimilarity")
    go_to(app, "data")
    first = weakref.ref(bags(app).instances)
    drop(app, {"other.csv": OTHER}).run()
    second = weakref.ref(bags(app).instances)
    gc.collect()
    assert first() is None
    app.button("forget_files").click().run().run()
    gc.collect()
    assert second() is None
    assert open_page("data", data="upload").session_state["_dataset"] is None


def test_streamlit_keeps_no_copy_of_an_upload(monkeypatch):
    left, remove = [], MemoryUploadedFileManager.remove_file

    def count_what_is_left(manager, session_id, file_id):
        remove(manager, session_id, file_id)
        left.append(len(manager.file_storage[session_id]))

    monkeypatch.setattr(MemoryUploadedFileManager, "remove_file", count_what_is_left)
    assert len(bags(drop(open_page("data"), SLIDES))) == 8
    assert left[-1] == 0


def test_the_store_lets_go_after_its_time_and_beyond_its_limit_unless_a_tab_is_open():
    def leave(store, token):
        belongings = store.open(token)
        belongings["file"] = np.zeros(50_000)
        assert store.renew(belongings)
        return belongings

    store = browser.Store(limit=10**6, seconds=60)
    open_tab = leave(store, "a")
    for token in "bcd":
        leave(store, token)
    assert [bool(store.open(token)) for token in "abcd"] == [True, False, True, True]
    open_tab["file"] = np.zeros(200_000)
    assert not store.renew(open_tab)
    brief = browser.Store(limit=10**6, seconds=0)
    leave(brief, "a")
    assert not brief.open("a")


def test_the_script_for_several_dropped_files_runs_as_its_comment_says(tmp_path, monkeypatch):
    app = drop(open_page("data"), SLIDES)
    assert "# First put your 9 files into a folder called my_files." in app.code[0].value
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_files").mkdir()
    for name, text in SLIDES.items():
        (tmp_path / "my_files" / name).write_text(text)
    scripted = run_shown_python(app)["bags"]
    assert scripted.replace(name=bags(app).name).fingerprint == bags(app).fingerprint


def test_several_columns_and_an_encoding_reach_the_address_and_the_script():
    text = "больной,slide,label,f1\n" + "".join(
        f"p{row // 4},{row // 2 % 2},{row // 8},{row}.5\n" for row in range(16)
    )
    app = drop(open_page("data"), {"cells.csv": text.encode("cp1251")})
    app.selectbox("read_encoding").select("cp1251").run()
    app.multiselect("read_bag_columns").set_value(["больной", "slide"]).run()
    assert len(bags(app)) == 8
    assert address(app)["read_bag"] == "больной;slide"
    assert "bag=['больной', 'slide'], encoding='cp1251'" in app.code[0].value


def test_the_script_for_a_zip_bagged_by_patient_gives_the_same_bags(tmp_path, monkeypatch):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in SLIDES.items():
            archive.writestr(name, text)
    app = drop(open_page("data"), {"slides.zip": content.getvalue()})
    assert_healthy(app.selectbox("read_bag").select("patient").run())
    assert len(bags(app)) == 4
    monkeypatch.chdir(tmp_path)
    (tmp_path / "slides.zip").write_bytes(content.getvalue())
    assert run_shown_python(app)["bags"].fingerprint == bags(app).fingerprint


def test_among_thousands_of_genes_the_embedding_is_offered_first_and_metadata_is_named():
    cells = example(n_features=5)
    owners = cells.bag_of_instance
    obs = {"sample": cells.ids[owners], "label": cells.labels[owners], "age": 40.5 + owners}
    genes = scipy.sparse.random(16, 2500, density=0.01, format="csr", random_state=0)
    app = drop(open_page("data"), {"cells.h5ad": h5ad(genes, obs, {"X_pca": cells.instances})})
    assert [app.button(f"read_answer_{at}").label.replace("\\", "") for at in (0, 1)] == [
        "X_pca",
        "X",
    ]
    assert_healthy(app.button("read_answer_0").click().run())
    assert np.array_equal(bags(app).instances, cells.instances)
    assert address(app)["read_embedding"] == "X_pca"
    assert "embedding='X_pca'" in app.code[0].value
    assert ("Metadata: number", "age") in app.dataframe[0].value.columns
    assert bags(app.selectbox("read_embedding").select("X").run()).n_features == 2500


def test_the_tabs_keep_their_place_while_a_drop_is_read():
    def place(app):
        return [each.type for each in app.main.children.values()].index("tab_container")

    app = open_page("data")
    assert place(app) == place(drop(app, {"cells.csv": CELLS}))
