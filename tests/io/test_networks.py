"""Real networks, against their own libraries. The first run downloads three, of 230 MB in all."""

# ruff: noqa: F401 (imported fixtures)

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import milviz
from milviz import DataError
from milviz.io.features.pretrained.models import PICTURE_MODEL, TEXT_MODEL, folder_of
from milviz.plots.thumbnails import grid_cells
from tests.io.networks import extra
from tests.io.photographs import meadow

pytestmark = [
    pytest.mark.filterwarnings("ignore::milviz.datasets.loading.DataNote"),
    pytest.mark.usefixtures("extra"),
    # So that only one process imports torch.
    pytest.mark.xdist_group("networks"),
]

TIMM_MODEL = "timm/resnet18.a1_in1k"
SENTENCES = ["It broke in a day.", "Stopped working at once, and nobody would help.", "Lovely!"]


def of_picture(image, path, model, **options):
    image.save(path / "picture.png")
    return milviz.load(path / "picture.png", pretrained=model, **options)


def of_text(sentences, model):
    frame = pd.DataFrame({"bag": "a", "review": sentences})
    return milviz.load(frame, bag="bag", text="review", pretrained=model).instances


def test_a_transformers_patches_are_its_tokens_after_its_own_preprocessing(tmp_path):
    from transformers import AutoImageProcessor, AutoModel

    image = meadow(0, True, (6 * 14, 4 * 14))
    bags = of_picture(image, tmp_path, PICTURE_MODEL, patches=24)
    folder = folder_of(PICTURE_MODEL, None)
    prepare = AutoImageProcessor.from_pretrained(folder, do_resize=False, do_center_crop=False)
    output = AutoModel.from_pretrained(folder)(**prepare(image, return_tensors="pt"))
    assert bags.instances == pytest.approx(output[0][0, 1:].detach().numpy(), abs=1e-3)
    assert bags.coordinates.tolist() == [[14 * x, 14 * y] for y in range(4) for x in range(6)]


def test_a_timm_models_patches_are_the_cells_of_its_last_map(tmp_path):
    import timm

    image = meadow(0, True, (224, 224))
    bags = of_picture(image, tmp_path, TIMM_MODEL, patches=49)
    model = timm.create_model(f"local-dir:{folder_of(TIMM_MODEL, None)}", pretrained=True).eval()
    settings = timm.data.resolve_model_data_config(model) | {"crop_pct": 1.0}
    cells = model.forward_features(timm.data.create_transform(**settings)(image)[None])
    assert bags.instances == pytest.approx(cells[0].flatten(1).T.detach().numpy(), abs=1e-3)


@pytest.mark.parametrize("model", [PICTURE_MODEL, TIMM_MODEL])
@pytest.mark.parametrize(
    ("size", "mode", "grid"),
    [
        ((1, 1), "L", [3, 3]),
        ((3000, 2), "RGB", [12, 1]),
        ((5, 900), "RGBA", [1, 12]),
        ((1601, 1203), "P", [4, 3]),
    ],
)
def test_any_size_and_shape_of_picture(tmp_path, model, size, mode, grid):
    bags = of_picture(meadow(0, False, size).convert(mode), tmp_path, model, patches=12)
    assert (grid_cells(bags, 0).max(axis=0) + 1).tolist() == grid
    assert len(np.unique(bags.instances, axis=0)) > 1


def test_what_lies_in_a_corner_is_not_cropped_away(tmp_path):
    image = Image.new("RGB", (900, 300), "grey")
    plain = of_picture(image, tmp_path, TIMM_MODEL, patches=27)
    image.paste(meadow(0, True, (100, 100)), (800, 200))
    moved = of_picture(image, tmp_path, TIMM_MODEL, patches=27).instances - plain.instances
    assert (plain.coordinates[np.linalg.norm(moved, axis=1).argmax()] >= (700, 100)).all()


def test_a_sentence_is_the_mean_of_its_tokens_whatever_shares_its_batch():
    from transformers import AutoModel, AutoTokenizer

    found, folder = of_text(SENTENCES, TEXT_MODEL), folder_of(TEXT_MODEL, None)
    split, model = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder)
    for row, sentence in zip(found, SENTENCES, strict=True):
        mean = model(**split(sentence, return_tensors="pt"))[0][0].mean(0).detach().numpy()
        assert row == pytest.approx(mean / np.linalg.norm(mean), abs=1e-5)
    assert found[0] @ found[1] > found[0] @ found[2] + 0.1


def test_the_end_of_a_long_text_counts():
    start = "The parcel came on time. " * 50
    one, other = of_text([start + "It broke. " * 60, start + "Lovely music. " * 60], TEXT_MODEL)
    assert one @ other < 0.95


def test_a_model_of_the_other_kind_is_refused(tmp_path):
    with pytest.raises(DataError, match="no model of text"):
        of_text(SENTENCES, PICTURE_MODEL)
    with pytest.raises(DataError, match="no features of a picture"):
        of_picture(meadow(0, False), tmp_path, TEXT_MODEL)


class Touching:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture
def trapped(tmp_path):
    """A tiny text model, beside code and pickles that would leave a mark."""
    from transformers import BertConfig, BertModel

    folder, mark = tmp_path / "model", tmp_path / "mark"
    sizes = {"hidden_size": 4, "intermediate_size": 4, "num_attention_heads": 1}
    BertModel(BertConfig(num_hidden_layers=1, **sizes)).save_pretrained(folder)
    for path in folder_of(TEXT_MODEL, None, download=True).glob("tokenizer*.json"):
        shutil.copyfile(path, folder / path.name)
    (folder / "own.py").write_text(f"open({str(mark)!r}, 'w').close()\nclass Own: pass")
    for name in ("pytorch_model.bin", "adapter_model.bin"):
        (folder / name).write_bytes(pickle.dumps(Touching(mark)))
    yield folder
    assert not mark.exists()


def amend(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_a_models_own_code_is_never_run(trapped):
    amend(trapped / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Own", "own.Own"]})
    assert of_text(SENTENCES, trapped).shape == (3, 4)
    amend(trapped / "config.json", auto_map={"AutoModel": "own.Own"})
    with pytest.raises(DataError, match="never runs a model's code"):
        of_text(SENTENCES, trapped)


def test_pickled_weights_are_never_loaded(trapped):
    amend(trapped / "config.json", transformers_weights="adapter_model.bin")
    assert of_text(SENTENCES, trapped).shape == (3, 4)
    shutil.copyfile(trapped / "pytorch_model.bin", trapped / "model.safetensors")
    with pytest.raises(DataError, match="is damaged"):
        of_text(SENTENCES, trapped)
    (trapped / "model.safetensors").unlink()
    with pytest.raises(DataError, match="pickled ones can run code"):
        of_text(SENTENCES, trapped)


def test_weights_that_are_lacking_are_not_drawn_at_random(trapped):
    amend(trapped / "config.json", num_hidden_layers=2)
    with pytest.raises(DataError, match="lacks weights"):
        of_text(SENTENCES, trapped)
