"""A network from a model's folder, built from the runtime's own classes and plain arrays.

The runtime's loaders are never pointed at the weights: a model's settings can send them to pickles,
to other models, and to code on the hub.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file

from milviz.errors import DataError
from milviz.io.features.pretrained.models import WEIGHTS

DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
_ASK_FOR_CODE = {"auto_map", "quantization_config"}


def settings_in(path: Path) -> Any:
    """A JSON file, if it is there, less the keys by which it could name a kernel on the hub."""
    return json.loads(
        path.read_bytes() if path.exists() else "{}",
        object_hook=lambda each: {k: v for k, v in each.items() if "implementation" not in k},
    )


def settings_of(folder: Path, name: str) -> Any:
    if not (settings := settings_in(folder / "config.json")):
        raise DataError(f"{name} has no config.json, which says what network it is.")
    if asked := sorted(settings.keys() & _ASK_FOR_CODE):
        raise DataError(
            f"{name} asks for code of its own, with {asked[0]} in config.json. milviz never runs "
            "a model's code."
        )
    return settings


def arrays_in(folder: Path) -> dict[str, torch.Tensor]:
    return {key: each for path in folder.glob(WEIGHTS) for key, each in load_file(path).items()}


def from_transformers(folder: Path, name: str, settings: Any) -> Any:
    import transformers

    config = transformers.AutoConfig.for_model(**settings)
    encoders = transformers.MODEL_FOR_TEXT_ENCODING_MAPPING
    kind = (encoders if type(config) in encoders else transformers.MODEL_MAPPING)[type(config)]
    given = {"config": config, "state_dict": arrays_in(folder), "dtype": torch.float32}
    with _quietly(transformers.logging):
        model, report = kind.from_pretrained(None, **given, output_loading_info=True)
    # They would be drawn at random. The pooler comes after the features.
    if lacking := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise DataError(f"{name} lacks weights that its network needs, such as {lacking[0]}.")
    return model.to(DEVICE).eval()


@contextmanager
def _quietly(logging: Any) -> Iterator[None]:
    """Else it prints a bar, and warns of the classifier's weights, which are not needed."""
    hook = logging.set_tqdm_hook(lambda bar, given, look: bar(*given, **look | {"disable": True}))
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def from_timm(folder: Path, name: str, settings: Any) -> Any:
    import timm

    if settings["architecture"] not in timm.list_models():
        raise DataError(f"{name} is a {settings['architecture']}, which timm does not know.")
    size = {key: settings["pretrained_cfg"].get(key) for key in ("input_size", "fixed_input_size")}
    arguments = {key: settings.get(key) for key in ("num_classes", "global_pool")}
    create = partial(
        timm.create_model,
        settings["architecture"],
        pretrained=False,
        checkpoint_path=None,
        pretrained_cfg_overlay=size,
        **arguments | settings.get("model_args", {}),
    )
    try:
        model: Any = create(dynamic_img_size=True)
    except TypeError:  # Only transformers know the keyword, and not all of them.
        model = create()
    model.load_state_dict(arrays_in(folder))
    return model.to(DEVICE).eval()
