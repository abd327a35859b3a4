"""A picture's patches and a sentence's tokens, through a network with its own preprocessing."""

import inspect
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch.nn import functional

from milviz.arrays import AnyArray
from milviz.errors import DataError
from milviz.io.features.pretrained import weights
from milviz.io.features.pretrained.weights import DEVICE

# From a picture to tokens × features, or to features × rows × columns.
Forward = Callable[[Image.Image], torch.Tensor]

_WINDOWS_A_BATCH = 32
_POOLINGS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "cls": lambda tokens: tokens[0],
    "lasttoken": lambda tokens: tokens[-1],
    "max": lambda tokens: tokens.amax(0),
    "mean": lambda tokens: tokens.mean(0),
}


class PictureNetwork:
    """Gives the patch tokens of a transformer, or the cells of the last feature map."""

    def __init__(self, folder: Path, name: str) -> None:
        settings = weights.settings_of(folder, name)
        parts = _of_timm if "architecture" in settings else _of_transformers
        self._forward, self._side, self._resampling = parts(folder, name, settings)
        # A blank picture of its usual size shows the grid, and the class tokens before it.
        with torch.inference_mode():
            output = self._forward(Image.new("RGB", (self._side, self._side)))
        self._cells = math.isqrt(len(output)) if output.ndim == 2 else output.shape[-1]
        self._leading = len(output) - self._cells**2
        try:
            self._map(Image.new("RGB", (1, 1)), 3, 2)
            self._takes_any_size = True
        except (AssertionError, RuntimeError, ValueError):
            self._takes_any_size = False

    def __call__(self, image: Image.Image, across: int, down: int) -> AnyArray:
        """The picture is scaled and never cropped, since what matters may lie at its edge."""
        grid = (across, down) if self._takes_any_size else (self._cells, self._cells)
        cells = functional.adaptive_avg_pool2d(self._map(image, *grid), (down, across))
        return cells.flatten(1).T.numpy()

    @torch.inference_mode()
    def _map(self, image: Image.Image, across: int, down: int) -> torch.Tensor:
        size = across * self._side // self._cells, down * self._side // self._cells
        output = self._forward(image.resize(size, self._resampling)).cpu()
        if output.ndim == 3:
            return output
        return output[self._leading :].T.unflatten(1, (down, across))


def _of_transformers(folder: Path, name: str, settings: Any) -> tuple[Forward, int, int]:
    from transformers import AutoImageProcessor
    from transformers.models.auto.modeling_auto import MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING_NAMES

    # The tokens of others, such as detectors and masked autoencoders, are no grid of patches.
    kind = settings.get("model_type", "")
    if kind not in MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING_NAMES and not kind.startswith("dinov"):
        raise DataError(
            f"{name} is a {kind} model, which gives no features of a picture's patches."
        )
    prepare = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
    model = weights.from_transformers(folder, name, settings)
    model = getattr(model, "vision_model", model)
    any_size = inspect.signature(model.forward).parameters.keys() & {"interpolate_pos_encoding"}

    def forward(image: Image.Image) -> torch.Tensor:
        pixels = prepare(image, do_resize=False, do_center_crop=False, return_tensors="pt")
        output = model(pixels.pixel_values.to(DEVICE), **dict.fromkeys(any_size, True))
        return torch.as_tensor(output.last_hidden_state[0])

    side = prepare(Image.new("RGB", (8, 8)), return_tensors="pt").pixel_values.shape[-1]
    return forward, side, prepare.resample


def _of_timm(folder: Path, name: str, settings: Any) -> tuple[Forward, int, int]:
    from torchvision.transforms.functional import normalize, to_tensor

    model, own = weights.from_timm(folder, name, settings), settings["pretrained_cfg"]
    is_last = getattr(model, "output_fmt", "") == "NHWC"

    def forward(image: Image.Image) -> torch.Tensor:
        pixels = normalize(to_tensor(image), own["mean"], own["std"])
        output: torch.Tensor = model.forward_features(pixels[None].to(DEVICE))[0]
        return output.permute(2, 0, 1) if is_last else output

    return forward, own["input_size"][-1], Image.Resampling[own["interpolation"].upper()]


class TextNetwork:
    """Pools a text's tokens as the model says, or else by their mean, and scales to length 1."""

    def __init__(self, folder: Path, name: str) -> None:
        from transformers import AutoTokenizer

        settings = weights.settings_of(folder, name)
        if "vocab_size" not in settings:
            raise DataError(f"{name} is no model of text.")
        self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        if not any((folder / each).exists() for each in self._tokenizer.vocab_files_names.values()):
            raise DataError(f"{name} has no vocabulary, such as tokenizer.json.")
        self._model = weights.from_transformers(folder, name, settings)
        own = weights.settings_in(folder / "sentence_bert_config.json")
        self._spelling = str.lower if own.get("do_lower_case") else str
        self._longest = own.get("max_seq_length") or min(
            self._tokenizer.model_max_length, settings.get("max_position_embeddings", 512)
        )
        pooling = weights.settings_in(folder / "1_Pooling" / "config.json")
        chosen = [pooling.get("pooling_mode"), *(key for key, on in pooling.items() if on is True)]
        self._pool = _POOLINGS[next((each for each in _POOLINGS if each in str(chosen)), "mean")]
        self._layers = [
            (weights.arrays_in(path), weights.settings_in(path / "config.json"))
            for path in sorted(folder.glob("*_Dense"))
        ]

    @torch.inference_mode()
    def __call__(self, texts: list[str]) -> AnyArray:
        """A text that is too long goes through in windows, which count by their lengths."""
        split = self._tokenizer(
            list(map(self._spelling, texts)),
            truncation=True,
            max_length=self._longest,
            return_overflowing_tokens=True,
        )
        windows = list(map(torch.tensor, split.input_ids))
        starts = range(0, len(windows), _WINDOWS_A_BATCH)
        rows = torch.cat([self._pooled(windows[at : at + _WINDOWS_A_BATCH]) for at in starts])
        rows *= torch.tensor(list(map(len, windows)))[:, None]
        owners = torch.tensor(split.overflow_to_sample_mapping)
        sums = torch.zeros(len(texts), rows.shape[1]).index_add(0, owners, rows)
        return functional.normalize(sums).numpy()

    def _pooled(self, windows: list[torch.Tensor]) -> torch.Tensor:
        pad = partial(torch.nn.utils.rnn.pad_sequence, batch_first=True)
        mask = pad(list(map(torch.ones_like, windows))).to(DEVICE)
        tokens = self._model(pad(windows).to(DEVICE), attention_mask=mask).last_hidden_state.cpu()
        pairs = zip(tokens, windows, strict=True)
        rows = torch.stack([self._pool(each[: len(window)]) for each, window in pairs])
        for arrays, settings in self._layers:
            rows = functional.linear(rows, arrays["linear.weight"], arrays.get("linear.bias"))
            rows = getattr(torch.nn, settings["activation_function"].rpartition(".")[2])()(rows)
        return rows
