"""Which files a model's name stands for. Nothing is downloaded unless the user chose the model."""

import hashlib
import os
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from milviz.errors import DataError
from milviz.io.options import Options, Question

PICTURE_MODEL, TEXT_MODEL = "facebook/dinov2-small", "sentence-transformers/all-MiniLM-L6-v2"
INSTALL = 'pip install ".[pretrained]"'
WEIGHTS = "model*.safetensors"
# Settings, vocabularies and plain arrays: neither code nor pickles.
_FILES = ("*.json", "*.txt", "*.model", WEIGHTS, f"*_Dense/{WEIGHTS}")
_RUNTIME = ("torch", "torchvision", "transformers", "timm")


def is_installed() -> bool:
    return all(map(find_spec, _RUNTIME))


def is_folder(name: str) -> bool:
    return os.path.isdir(os.path.expanduser(name))  # noqa: PTH111, PTH112 (Path's can raise)


def full_name(name: str) -> str:
    """The same from any working folder."""
    return str(Path(name).expanduser().resolve()) if is_folder(name) else name


def pinned(options: Options) -> Options:
    """With the revision of the model, whose files are then on this computer."""
    if not (name := options.pretrained):
        return options
    if not is_installed():
        raise DataError(
            f"{name} needs the extra milviz[pretrained]. In milviz's folder, run: {INSTALL}"
        )
    folder = folder_of(name, options.revision, download=options.download)
    revision = _digest(folder) if is_folder(name) else folder.name
    if options.revision not in (None, revision):
        raise DataError(
            f"The files in {name} are not those of revision {options.revision}, so their features "
            "would differ. Name a folder with the earlier files, or read all the data anew."
        )
    if not any(folder.glob(WEIGHTS)):
        raise DataError(
            f"{name} has no model.safetensors. milviz loads no other weights, since pickled ones "
            "can run code."
        )
    return replace(options, pretrained=full_name(name), revision=revision)


def folder_of(name: str, revision: str | None, *, download: bool = False) -> Path:
    if is_folder(name):
        return Path(name).expanduser()
    import huggingface_hub as hub

    fetch = partial(hub.snapshot_download, name, revision=revision, allow_patterns=list(_FILES))
    try:
        # Only the hub's list of files tells a whole model from the parts that others have fetched.
        hub.get_cached_repo_tree(name, revision=revision)
        return Path(fetch(local_files_only=True))
    except hub.errors.HFValidationError:
        raise DataError(
            f"There is no folder {name}, and that is no name of a model, such as {PICTURE_MODEL}."
        ) from None
    except (hub.errors.CachedRepoTreeNotFoundError, hub.errors.LocalEntryNotFoundError):
        if not download:
            raise _consent_to_download(name) from None
    try:
        return Path(fetch())
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        wanted = f"revision {revision} of it" if revision else "it"
        raise DataError(
            f"{name} is no folder, and the Hugging Face hub did not give {wanted}: {cause}"
        ) from None


def _consent_to_download(name: str) -> Question:
    lack = f"This needs the model {name}, which is not downloaded yet."
    question = Question(
        f"{lack} To download it, give load pretrained={name!r} beside like=, or add --pretrained."
    )
    question.option, question.question, question.choices = "pretrained", lack, [name]
    question.answers = {"Download the model": {"pretrained": name}}
    return question


def _digest(folder: Path) -> str:
    total = hashlib.sha256()
    paths = {path for each in (*_FILES, "[0-9]_*/*.json") for path in folder.glob(each)}
    for path in sorted(path.relative_to(folder).as_posix() for path in paths):
        with (folder / path).open("rb") as file:
            total.update(path.encode() + hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
