"""A picture file's pages in red, green and blue, whatever their depth and their kind of colour."""

import io
import math
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps, ImageSequence, UnidentifiedImageError

from milviz.arrays import AnyArray
from milviz.errors import DataError, decoding
from milviz.io.files import File
from milviz.io.options import Options
from milviz.runtime.limits import MOST_PIXELS, check_decoded

# Pillow knows others, and hands some of them to outside programs.
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM")
_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SAVE_PLAINLY = "Save it as a plain TIFF or PNG file, which milviz reads."
# A few hot pixels must not leave all the others dark.
_OUTLIERS, _SAMPLE = 0.001, 2**20


class BadPicture(DataError):
    """One file that cannot be read, which the others do not need."""


@dataclass(frozen=True)
class _Values:
    """A page as stored: rows, columns and up to three channels, and then any opacity.

    ``white`` is None where the file leaves the range of its values open.
    """

    values: AnyArray
    has_alpha: bool = False
    white: int | None = None
    is_inverted: bool = False
    orientation: int = 1

    @property
    def colours(self) -> AnyArray:
        return self.values[..., : -1 if self.has_alpha else None]


def pages_of(
    file: File, options: Options, needed: Callable[[int, int], int]
) -> Iterator[tuple[Image.Image, tuple[int, int]]]:
    """Each page upright, and its size, from which ``needed`` gives the side that is enough."""
    try:
        with decoding(file.name, "a picture"):
            for page in _pages(file):
                image = _as_bytes(page, options) if isinstance(page, _Values) else page
                width, height = image.size
                # JPEG can be decoded at a fraction of its size, which is many times quicker.
                image.draft(None, (needed(width, height),) * 2)
                upright = _on_white(ImageOps.exif_transpose(image))
                is_turned = (upright.width > upright.height) != (width > height)
                yield upright, (height, width) if is_turned else (width, height)
    except DataError as error:
        raise BadPicture(str(error)) from None


def with_range(files: Iterable[File], options: Options, notes: list[str]) -> Options:
    """With one range for all pictures of more than 8 bits, so that they can be compared."""
    ends = []
    for file in files:
        with suppress(DataError), decoding(file.name, "a picture"):
            pages = (page for page in _pages(file, only_deep=True) if isinstance(page, _Values))
            ends += [_ends(page.colours) for page in pages if page.white is None]
    if not ends:
        return options
    lowest, highest = float(np.min(ends)), float(np.max(ends))
    black = min(lowest, 0) if options.black is None else options.black
    white = _white_for(highest) if options.white is None else options.white
    if not -math.inf < black < white < math.inf:
        raise DataError(f"White is {white:g}, but must be more than black, which is {black:g}.")
    scale = f"In pictures with more than 8 bits, {black:.7g} is black and {white:.7g} is white"
    if lowest < black or highest > white:
        notes.append(f"{scale}, but their values run from {lowest:g} to {highest:g}, and are cut.")
    elif options.white is None:
        notes.append(f"{scale}.")
    return replace(options, black=black, white=white)


def _white_for(highest: float) -> float:
    """Cameras of 10, 12 and 14 bits save 16, so this is the least even depth that will do."""
    if highest > 1:
        return 4.0 ** math.ceil(math.log2(highest + 1) / 2) - 1
    return 4.0 ** math.ceil(math.log2(highest) / 2) if highest > 0 else 1


def _ends(values: AnyArray) -> tuple[float, float]:
    step = 1 + math.isqrt(values.size // _SAMPLE)
    sample = np.nan_to_num(values[::step, ::step].astype(np.float64), posinf=0, neginf=0)
    lowest, highest = np.quantile(sample, [_OUTLIERS, 1 - _OUTLIERS])
    return lowest, highest if highest > 0 else sample.max()


def _pages(file: File, *, only_deep: bool = False) -> Iterator[Image.Image | _Values]:
    content = file.read()
    if content.startswith(_TIFF) and (yield from _tiff_pages(content, file.name, only_deep)):
        return
    image = _opened(content, file.name)
    orientation = ExifTags.Base.Orientation
    if image.format == "PNG" and content[24] == 16:
        # Pillow keeps only the upper 8 bits of colours.
        import imagecodecs

        values = np.atleast_3d(imagecodecs.png_decode(content))
        yield _Values(
            values, values.shape[2] in (2, 4), orientation=image.getexif().get(orientation, 1)
        )
    elif image.mode.startswith(("I", "F")):
        yield _Values(np.atleast_3d(np.asarray(image)))
    elif not only_deep:
        # A camera's MPO file is one photograph, with previews.
        frames = [image] if image.format == "MPO" else ImageSequence.Iterator(image)
        for count, frame in enumerate(frames, 1):
            _check_size(count * frame.width * frame.height, file.name)
            yield frame


def _tiff_pages(content: bytes, name: str, only_deep: bool) -> Generator[_Values, None, bool]:
    """False for palettes, CMYK and the like, which tifffile does not turn into colours."""
    import tifffile

    # Some kinds of TIFF name other files, and those must not be opened.
    alone: dict[str, Any] = {"_multifile": False, "is_mmstack": False, "is_ndtiff": False}
    with tifffile.TiffFile(io.BytesIO(content), **alone) as tiff:
        stacks = [each for each in tiff.series if not each.keyframe.is_reduced] or tiff.series
        if not stacks:
            raise ValueError("it has no pages")
        if not all(_is_grey_or_rgb(each.keyframe) for each in stacks):
            return False
        _check_size(sum(each.size // each.sizes.get("sample", 1) for each in stacks), name)
        for stack in sorted(stacks, key=lambda each: -each.keyframe.size):
            page: Any = stack.keyframe
            if page.compression not in tifffile.TIFF.DECOMPRESSORS or stack.dtype.kind == "c":
                raise DataError(f"{name} has a rare compression or type of number. {_SAVE_PLAINLY}")
            if not only_deep or _declared_white(page) is None:
                check_decoded(stack.size * max(4, stack.dtype.itemsize), name)
                yield from _planes(stack.asarray(maxworkers=1), stack.axes, page)
    return True


def _is_grey_or_rgb(page: Any) -> bool:
    kind = getattr(page.photometric, "name", "")
    is_jpeg = kind == "YCBCR" and getattr(page.compression, "name", "") == "JPEG"
    return is_jpeg or kind in ("MINISWHITE", "MINISBLACK", "RGB")


def _declared_white(page: Any) -> int | None:
    bits = int(np.max(page.bitspersample))
    is_fixed = bits < 16 or page.photometric.name == "MINISWHITE"
    return 2**bits - 1 if is_fixed and page.dtype.kind in "bu" else None


def _planes(values: AnyArray, axes: str, page: Any) -> Iterator[_Values]:
    """Two or three channels are colours. Any more are pages, as are depth and time."""
    has_alpha = page.extrasamples[:1] in ((1,), (2,))
    channels = next((axis for axis in "SC" if axis in axes), "")
    if channels and (has_alpha or page.photometric.name == "RGB"):
        used = page.samplesperpixel - len(page.extrasamples) + has_alpha
        values = values.take(range(used), axes.index(channels))
    elif channels and values.shape[axes.index(channels)] > 3:
        channels = ""
    last = [axes.index(axis) for axis in f"YX{channels}"]
    values = np.moveaxis(values, last, range(-len(last), 0))
    orientation = int(page.tags.valueof("Orientation", 1))
    for index in np.ndindex(values.shape[: -len(last)]):
        is_inverted = page.photometric.name == "MINISWHITE"
        plane = np.atleast_3d(values[index])
        yield _Values(plane, has_alpha, _declared_white(page), is_inverted, orientation)


def _as_bytes(page: _Values, options: Options) -> Image.Image:
    black, white = (0, page.white) if page.white else (options.black or 0, options.white or 0)
    colours = _scaled(page.colours, black, white)
    if page.is_inverted:
        colours = 255 - colours
    if colours.shape[2] == 2:
        colours = np.pad(colours, ((0, 0), (0, 0), (0, 1)))
    image = Image.fromarray(colours if colours.shape[2] == 3 else colours[..., 0])
    if page.has_alpha:
        alpha = page.values[..., -1]
        opaque = page.white or (1 if alpha.dtype.kind == "f" else np.iinfo(alpha.dtype).max)
        image.putalpha(Image.fromarray(_scaled(alpha, 0, opaque)))
    image.getexif()[ExifTags.Base.Orientation] = page.orientation
    return image


def _scaled(values: AnyArray, black: float, white: float) -> AnyArray:
    if values.dtype == np.uint8 and (black, white) == (0, 255):
        return values
    levels = (values.astype(np.float32) - black) * (255 / (white - black))
    return np.asarray(np.nan_to_num(levels).clip(0, 255).round(), np.uint8)


def _on_white(image: Image.Image) -> Image.Image:
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


def _opened(content: bytes, name: str) -> Image.Image:
    """The picture, of which only the header has been read, if its size is within the limits."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError:
        raise _refusal(name, "too many") from None
    except UnidentifiedImageError:
        # tifffile has found it sound by now.
        if content.startswith(_TIFF):
            raise DataError(f"{name} has a rare kind of colour. {_SAVE_PLAINLY}") from None
        raise DataError(f"{name} is damaged, or is not a picture.") from None
    _check_size(image.width * image.height, name)
    return image


def _check_size(pixels: int, name: str) -> None:
    if pixels > MOST_PIXELS:
        raise _refusal(name, f"{pixels:,}")
    check_decoded(4 * pixels, name)


def _refusal(name: str, count: str) -> DataError:
    return DataError(
        f"{name} has {count} pixels, and the limit is {MOST_PIXELS // 10**6} megapixels. "
        "Save a smaller copy."
    )
