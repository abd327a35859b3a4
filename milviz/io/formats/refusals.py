"""Formats of the field that milviz does not read, and what to do instead."""

import re
from collections.abc import Iterable

from milviz.errors import DataError
from milviz.runtime.wording import listed

PICKLES = (".pt", ".pth", ".pkl", ".pickle", ".joblib")
_TO_H5AD = "Convert it to .h5ad, or write a CSV file with an instance a row"
_FORMATS = {
    ".fcs": (
        "flow cytometry data",
        "Export each tube's events as a .csv file of the same name, as FlowJo and flowCore can",
    ),
    ".rds .rdata .rda": ("R data", _TO_H5AD),
    ".h5seurat": ("Seurat data", _TO_H5AD),
    ".loom": ("a Loom file", _TO_H5AD),
    ".mtx": ("a Matrix Market file", _TO_H5AD),
    ".h5mu": (
        "MuData",
        "Save one modality as AnnData: mudata.read_h5mu(path)['rna'].write_h5ad('rna.h5ad')",
    ),
    ".zarr": (
        "a Zarr store",
        "Convert AnnData with anndata.read_zarr(path).write_h5ad('cells.h5ad'), and save any "
        "other arrays as .npy files",
    ),
    ".sdf .sd .mol .mol2": (
        "a file of molecules (SDF or MOL)",
        "Compute each conformer's descriptors, as RDKit can, and write a CSV file with a conformer "
        "a row and a column that names its molecule",
    ),
    "octave": ("in Octave's text format", "In Octave, save it with save('-v7', 'bags.mat')"),
    "xls": ("an old or protected Excel file", "Save it as .xlsx or CSV"),
    "strict": (
        "a Strict Open XML workbook",
        "In Excel, save it as the ordinary Excel Workbook (.xlsx), or as CSV",
    ),
    "ods": ("an OpenDocument file", "Save it as .xlsx or CSV"),
    "tar": ("a tar archive", "Unpack it and open the folder, or zip that"),
    ".heic .heif .avif": ("a HEIF or AVIF picture", "Save the pictures as JPEG or PNG"),
    ".svs .ndpi .mrxs .scn .czi": (
        "a whole slide",
        "Extract the tiles' features first, as CLAM, TRIDENT and STAMP do, and open their folder",
    ),
}
# What it is, and how to convert it. A key with no dot is no suffix: only the content tells those.
ADVICE = {suffix: advice for suffixes, advice in _FORMATS.items() for suffix in suffixes.split()}
# By a file's first bytes, whatever it is called.
_SIGNATURES = {
    rb"\xd0\xcf\x11\xe0": "xls",
    rb"(?s).{257}ustar[\0 ][0 ]": "tar",
    rb"# Created by Octave|# name: \w+\r?\n# type: ": "octave",
    rb"(.*\n){3}[ 0-9]{6,}V[23]000": ".sdf",
}


def check_signature(content: bytes, name: str) -> None:
    for pattern, suffix in _SIGNATURES.items():
        if re.match(pattern, content[:1024]):
            raise refusal_of(suffix, name)


def refusal_of(suffix: str, name: str) -> DataError:
    what, advice = ADVICE[suffix]
    return DataError(f"{name} is {what}, which milviz does not read. {advice}.")


def refusal_of_several(name: str, choices: Iterable[str]) -> DataError:
    return DataError(f"{name} holds several data sets. Open one of {listed(choices)}.")


def refusal_of_positions(name: str) -> DataError:
    return DataError(
        f"{name} holds the positions of tiles, but no features. Extract the tiles' features, and "
        "open the folder that has them."
    )


def refusal_to_unpickle(name: str) -> DataError:
    return DataError(
        f"{name} is a pickle, which can run any code when it is opened, so milviz does not. If you "
        "trust it, convert it yourself: numpy.save('bag.npy', torch.load(path, "
        "map_location='cpu').detach().float().numpy()) for a .pt tensor, or "
        "milviz.Bags(arrays, labels).save('bags.npz') for a whole data set."
    )
