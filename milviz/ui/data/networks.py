"""The pretrained models that a server's owner lets visitors use, and where their features stay."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from milviz.errors import DataError
from milviz.io.features.pretrained.models import PICTURE_MODEL, TEXT_MODEL, full_name, is_folder
from milviz.io.features.pretrained.store import STORE_VARIABLE
from milviz.io.options import Options
from milviz.ui.cache import MISSING, RESULTS

MODELS_VARIABLE, LAUNCHED_VARIABLE = "MILVIZ_MODELS", "MILVIZ_PRETRAINED"
# In the owner's list: every model on the hub but no folder, and no model at all.
ANY, NONE = "any", "none"
FEATURES = "features of uploads"


class _MemoryStore:
    """An upload never reaches the server's disk, and features say much about what they describe."""

    def read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        return {k: value for k in keys if (value := RESULTS.get((FEATURES, k))) is not MISSING}

    def write(self, values: Mapping[bytes, bytes]) -> None:
        for key, value in values.items():
            RESULTS.put((FEATURES, key), value)


def owners_list() -> list[str]:
    names = os.environ.get(MODELS_VARIABLE, f"{PICTURE_MODEL},{TEXT_MODEL}").split(",")
    names = [*map(str.strip, names), os.environ.get(LAUNCHED_VARIABLE, "")]
    names += [PICTURE_MODEL, TEXT_MODEL] * (ANY in names)
    return [name if name == ANY else full_name(name) for name in names if name not in ("", NONE)]


def on_this_server(options: Options, *, is_upload: bool) -> Options:
    """Whoever named the model, a visitor, a link or a saved file, the owner must allow it."""
    if not (name := options.pretrained):
        return options
    allowed = owners_list()
    is_on_hub = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) and not is_folder(name)
    if name == ANY or not (name in allowed or (ANY in allowed and is_on_hub)):
        raise DataError(
            f"This server does not offer the model {name}. Whoever starts milviz can add it, "
            "with --models."
        )
    in_memory = is_upload and not os.environ.get(STORE_VARIABLE)
    return replace(options, store=_MemoryStore() if in_memory else None)
