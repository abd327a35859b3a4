"""Benchmarks that milviz may not redistribute: fetched on request, or taken from a folder."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from milviz.errors import DataError

DATA_DIR_VARIABLE = "MILVIZ_DATA_DIR"
_TIMEOUT_SECONDS = 20
_SEARCH_DEPTH = 3

Folder = str | os.PathLike[str] | None


@dataclass(frozen=True)
class RemoteFile:
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return PurePosixPath(self.url).name

    def is_at(self, path: Path) -> bool:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


@dataclass(frozen=True)
class DownloadedSet:
    title: str
    description: str
    credit: str
    files: tuple[RemoteFile, ...]


_GITHUB = "https://raw.githubusercontent.com"
_ANDREWS = (
    f"{_GITHUB}/augustinkrause/Attention-based-Deep-Multiple-Instance-Learning/"
    "d05cefa904fc534f3e3a2c738ad048589c1054a6/data/datasets"
)
_MIPROBLEMS = f"{_GITHUB}/pevnak/MIProblems/11621590cc4ad6090daa607b699bf18fa0ee310b"
_NEOLYO = f"{_GITHUB}/neolyo/MIL/e8d25d595dba38134769ad6856410ef6e33dbc89/datasets"


def _animal(title: str, sha256: str) -> DownloadedSet:
    return DownloadedSet(
        title,
        "A bag is a photograph, and an instance one of its regions. "
        f"Class 1 shows a {title.lower()}.",
        "Andrews, Tsochantaridis and Hofmann 2002",
        (RemoteFile(f"{_ANDREWS}/{title.upper()}/{title.upper()}.mat", sha256),),
    )


def _newsgroup(group: str, *files: RemoteFile) -> DownloadedSet:
    return DownloadedSet(
        f"News: {group}",
        f"A bag is a set of posts, and an instance one post. Class 1 has a post from {group}.",
        "Zhou, Sun and Li 2009",
        files,
    )


DOWNLOADS = {
    "fox": _animal("Fox", "9c550a12a4417f99eb81ad6fd16506ab1772a18dcb5fcb2e7a555a99f07c7ad2"),
    "tiger": _animal("Tiger", "b37a443b25ed98089d86900db6dc3774ce4293e56c186337518e977ffff0b817"),
    "news_atheism": _newsgroup(
        "alt.atheism",
        RemoteFile(
            f"{_MIPROBLEMS}/Newsgroups1/data.csv",
            "aea242fe904236e863bd0b28d893f2b2c64b394bda96263a98cc13d7706feee0",
        ),
        RemoteFile(
            f"{_MIPROBLEMS}/Newsgroups1/bagids.csv",
            "f0c71e068bdfdbffd27b6b4f46185df1d29a25eba2911f6b9576e53c0b8933bf",
        ),
        RemoteFile(
            f"{_MIPROBLEMS}/Newsgroups1/labels.csv",
            "e698964e9e5d19096a20bf81b6e80262eba7bfce604d4e143b64422c64181ad1",
        ),
    ),
    "news_motorcycles": _newsgroup(
        "rec.motorcycles",
        RemoteFile(
            f"{_NEOLYO}/Ng9.csv", "b3787f68822fe21c9117eb3ba6d62a42c75a8ede2b08ccd6ab2e3479406a2a6e"
        ),
    ),
    "news_mideast": _newsgroup(
        "talk.politics.mideast",
        RemoteFile(
            f"{_NEOLYO}/Ng18.csv",
            "0b80644378d99a068c66c049cc078c77a1e7695c699f2bfae5713749bb1aa06d",
        ),
    ),
}


def is_at_hand(name: str, data_dir: Folder = None) -> bool:
    """Whether the set called ``name`` in ``DOWNLOADS`` would load without the network."""
    return all(_find(name, file, data_dir) for file in DOWNLOADS[name].files)


def paths_of(name: str, data_dir: Folder = None) -> list[Path]:
    """A set's files, in ``data_dir`` or the user's cache. What neither has is fetched first."""
    return [
        _find(name, file, data_dir) or _fetch(name, file, data_dir)
        for file in DOWNLOADS[name].files
    ]


def _cache(name: str) -> Path:
    import pooch

    return Path(pooch.os_cache("milviz")) / name


def _namesakes(file: RemoteFile, data_dir: Folder) -> list[Path]:
    """Files of this name in the user's folder, the shallowest first."""
    folder = data_dir or os.environ.get(DATA_DIR_VARIABLE)
    if not folder:
        return []
    root = Path(folder).expanduser()
    if not root.is_dir():
        raise DataError(f"The data folder {root} does not exist.")
    patterns = ("*/" * depth + file.name for depth in range(_SEARCH_DEPTH + 1))
    return [path for pattern in patterns for path in sorted(root.glob(pattern))]


def _find(name: str, file: RemoteFile, data_dir: Folder) -> Path | None:
    # By checksum, because a name such as data.csv says nothing about which set it belongs to.
    for path in _namesakes(file, data_dir):
        if file.is_at(path):
            return path
    cached = _cache(name) / file.name
    return cached if file.is_at(cached) else None


def _fetch(name: str, file: RemoteFile, data_dir: Folder) -> Path:
    import pooch

    try:
        return Path(
            pooch.retrieve(
                file.url,
                f"sha256:{file.sha256}",
                fname=file.name,
                path=_cache(name),
                downloader=pooch.HTTPDownloader(timeout=_TIMEOUT_SECONDS),
            )
        )
    except OSError as error:
        cause = f"the download failed ({type(error).__name__})"
    except ValueError:
        cause = "the file that came has another checksum, so it was discarded"
    missing = [each.url for each in DOWNLOADS[name].files if not _find(name, each, data_dir)]
    others = "".join(f" {path} has another checksum." for path in _namesakes(file, data_dir)[:1])
    raise DataError(
        f"{name} is not at hand, and {cause}.{others} Fetch {' and '.join(missing)} into "
        f"{_cache(name)} or into a folder that you name with --data-dir, data_dir= or "
        f"{DATA_DIR_VARIABLE}."
    )
