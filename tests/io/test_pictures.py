"""Pictures as bags of patches."""

import contextlib
import json
import random
import struct
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import ExifTags, Image

from milviz import DataError
from milviz.cli import main
from milviz.io.features.appearance import APPEARANCE, appearance
from milviz.io.options import Question
from milviz.plots.thumbnails import mosaic_of
from milviz.runtime import limits
from tests.io.photographs import meadow, photographs, saved
from tests.io.test_round_trips import from_bytes, mutated
from tests.io.writers import (
    WRITERS,
    assert_same,
    example,
    load,
    load_folder,
    load_text,
    written,
    zipped,
)

FILES = photographs()
LOOSE = {name.partition("/")[2]: content for name, content in FILES.items()}
LABELS = ["empty"] * 3 + ["with_ball"] * 3


def test_subfolders_are_classes_in_a_folder_and_in_a_zip(tmp_path):
    bags = load_folder(
        tmp_path / "photos", FILES | {"notes.txt": "Taken in May 2024, by the pond.", "all.tar": ""}
    )
    assert (bags.labels.tolist(), set(bags.sizes), bags.n_features) == (LABELS, {48}, 25)
    assert bags.thumbnails.shape == (288, 32, 32, 3)
    assert bags.coordinates[[1, 8, 47, 48 + 47]].tolist() == [
        [20, 0],
        [0, 20],
        [140, 100],
        [280, 200],
    ]
    assert (mosaic_of(bags, 1).across, mosaic_of(bags, 1).down) == (8, 6)
    reddest = bags.instances[:, APPEARANCE.index("red")].reshape(6, 48).max(axis=1)
    assert reddest[:3].max() < 0.02 < 0.1 < reddest[3:].min()
    packed = zipped({f"photos/{name}": content for name, content in FILES.items()})
    assert_same(load_text(tmp_path, packed, "photos.zip"), bags)


def test_a_table_gives_labels_groups_and_metadata(tmp_path):
    rows = [f"{name},{n // 3},{n // 2},{1.5 * n}\n" for n, name in enumerate(LOOSE)][::-1]
    bags = load_folder(tmp_path, LOOSE | {"list.csv": "image,label,author,hour\n" + "".join(rows)})
    assert (bags.labels.tolist(), len(set(bags.groups))) == ([0, 0, 0, 1, 1, 1], 3)
    assert bags.metadata["hour"].tolist() == [0, 1.5, 3, 4.5, 6, 7.5]
    merged = load(tmp_path, bag="label", label="", group="")
    np.testing.assert_array_equal(merged.thumbnails, bags.thumbnails)


def test_tables_without_labels_leave_the_classes_to_the_folders(tmp_path):
    hours = "image,hour\n" + "".join(f"{name},{n / 3}\n" for n, name in enumerate(LOOSE))
    bags = load_folder(tmp_path, FILES | {"info.csv": hours, "classes.txt": "empty\nwith_ball\n"})
    assert (bags.labels.tolist(), list(bags.metadata)) == (LABELS, ["hour"])
    sites = "image,site\n" + "".join(f"{name},{'AB'[n % 2]}\n" for n, name in enumerate(LOOSE))
    with pytest.raises(DataError, match="Candidates: site and folder 1"):
        load_folder(tmp_path, {"info.csv": sites})


def test_a_few_pictures_with_the_labels_of_many(tmp_path):
    files = {f"images/{n}.jpg": content for n, content in enumerate(FILES.values())}
    files["train.csv"] = "image_id,label\n" + "".join(f"{n},{n % 2}\n" for n in range(60))
    assert load_folder(tmp_path, files).labels.tolist() == [0, 1] * 3


def test_a_table_that_names_no_picture_is_reported(tmp_path):
    with pytest.raises(DataError, match=r"No column of labels\.csv names"):
        load_folder(tmp_path, LOOSE | {"labels.csv": "image,label\nx.jpg,0\ny.jpg,1\n"})


def test_split_folders_and_a_picture_in_no_class(tmp_path):
    files = {f"{('train', 'test')['0' in name]}/{name}": each for name, each in FILES.items()}
    bags = load_folder(tmp_path / "a", files)
    assert (set(bags.labels), (bags.metadata["split"] == "test").sum()) == (set(LABELS), 2)
    files = {
        f"photos/{name}": each for name, each in (FILES | {"new.png": saved(meadow(0, 1))}).items()
    }
    with pytest.raises(DataError, match="no label, in bag new"):
        load_folder(tmp_path / "b", files)
    assert load(tmp_path / "b", labelled=False).ids.tolist() == ["new"]


def test_pictures_beside_a_table_of_instances_are_not_the_bags(tmp_path):
    bags = example()
    for folder, names in (("plots", ["a", "b", "c", "d"]), ("sources", bags.ids)):
        files = dict.fromkeys((f"{name}.png" for name in names), saved(meadow(0, False)))
        files["cells.csv"] = WRITERS["comma.csv"](bags)
        assert_same(load_folder(tmp_path / folder, files), bags)


@pytest.mark.parametrize("orientation", [3, 6, 8])
def test_a_picture_is_turned_upright(orientation):
    upright, exif = meadow(1, True), Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = upright.rotate({3: 180, 6: 90, 8: 270}[orientation], expand=True)
    expected = from_bytes("a.png", saved(upright))
    for name, kind in (("a.JPG", "JPEG"), ("a.png", "PNG"), ("a.tif", "TIFF")):
        found = from_bytes(name, saved(stored, kind, exif=exif))
        np.testing.assert_array_equal(found.coordinates, expected.coordinates)
        np.testing.assert_allclose(found.instances, expected.instances, atol=0.08)


def test_every_mode_gives_the_same_bag():
    grey = meadow(2, True).convert("L")
    values, expected = np.asarray(grey), from_bytes("a.png", saved(grey)).instances
    copies = [grey.convert(mode) for mode in ("RGB", "RGBA", "LA", "P", "CMYK")]
    copies += map(Image.fromarray, (values * np.uint16(257), values / np.float32(255)))
    for image in copies:
        np.testing.assert_array_equal(from_bytes("a.tif", saved(image, "TIFF")).instances, expected)
    assert (from_bytes("a.png", saved(Image.new("RGBA", (1, 90)))).thumbnails == 255).all()


def test_features_of_plain_and_striped_patches():
    patches = np.zeros((3, 32, 32, 3), np.uint8)
    patches[0, ..., 1], patches[1, :, ::2], patches[2] = 255, 255, np.tri(32)[..., None] * 255
    green, stripes, halves = (
        dict(zip(APPEARANCE, row, strict=True)) for row in appearance(patches)
    )
    assert (green["green"], green["red minus green"], green["black"]) == pytest.approx((1, -1, 0))
    assert (stripes["black"], stripes["white"], stripes["grey"]) == (0.5, 0.5, 0)
    edges = [
        stripes[f"{kind} edges"] for kind in ("fine vertical", "fine horizontal", "coarse vertical")
    ]
    assert edges == pytest.approx([1, 0, 0])
    assert halves["fine falling edges"] > 0 == halves["fine rising edges"]


def mean_colour(patches):
    assert (patches.shape[1:], patches.dtype) == ((16, 16, 3), np.uint8)
    return patches.mean(axis=(1, 2))


def test_a_function_of_ones_own_in_the_library_and_the_command(tmp_path, capsys):
    bags = load_folder(tmp_path, FILES, features=mean_colour, patches=12, patch_size=16)
    np.testing.assert_allclose(bags.instances, bags.thumbnails.mean(axis=(1, 2)), atol=2)
    flags = ["--features", "tests.io.test_pictures:mean_colour", "--patch-size", "16"]
    main(["inspect", str(tmp_path), "--json", "--patches", "12", *flags])
    report = json.loads(capsys.readouterr().out)
    assert (report["instances"], report["features"]) == (72, 3)
    with pytest.raises(DataError, match=r"each of the 48 instances of empty/empty0\.jpg"):
        load(tmp_path, features=np.mean)
    with pytest.raises(DataError, match="has no pictures"):
        load_text(tmp_path, "bag,u\na,1.5\na,2\nb,3\n", features=mean_colour)


@pytest.mark.parametrize("content", [b"", b"not a picture", FILES["empty/empty1.jpg"][:2000]])
def test_a_damaged_picture_is_named(tmp_path, content):
    with pytest.raises(DataError, match=r"empty/bad\.jpg is damaged"):
        load_folder(tmp_path, FILES | {"empty/bad.jpg": content})


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "GIF", "BMP", "WEBP"])
def test_a_mutated_picture_gives_a_bag_or_a_data_error(kind, monkeypatch):
    monkeypatch.setenv(limits.DECODED_VARIABLE, "20")
    content, chance = saved(meadow(0, True, (16, 12)), kind), random.Random(kind)
    for _ in range(20):
        with contextlib.suppress(DataError):
            assert len(from_bytes("a.png", mutated(content, chance))) == 1


@pytest.mark.parametrize(
    ("side", "why"), [(9000, "20 MB"), (11_000, "110 mega"), (10**6, "110 mega")]
)
def test_a_huge_picture_is_refused_by_its_header(monkeypatch, side, why):
    monkeypatch.setenv(limits.DECODED_VARIABLE, "20")
    content = saved(meadow(0, False))
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    content = content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    with pytest.raises(DataError, match=f"vast.png .* limit is {why}"):
        from_bytes("vast.png", content)


RAMP = np.tile(np.linspace(0, 1, 80), (60, 1))
GREY = (RAMP * 255).round().astype(np.uint8)
DEEP = (RAMP * 65535).round().astype(np.uint16)


def tiff(*pages, **keywords):
    def write(stream):
        with tifffile.TiffWriter(stream) as file:
            for values, own in (page if isinstance(page, tuple) else (page, {}) for page in pages):
                file.write(values, **keywords, **own)

    return written(write)


RAMPS = {
    "planar.tif": tiff(np.stack([DEEP] * 3), photometric="rgb", planarconfig="separate"),
    "lzw.tif": tiff(np.dstack([DEEP] * 3), photometric="rgb", compression="lzw"),
    "jpeg.tif": tiff(np.dstack([GREY] * 3), photometric="rgb", compression="jpeg"),
    "inverted.tif": tiff(65535 - DEEP, photometric="miniswhite"),
    "inverted8.tif": tiff(255 - GREY, photometric="miniswhite"),
    "dim.tif": tiff(GREY.astype(np.uint16)),
    "misnamed.jpg": tiff(DEEP),
    "float.tif": tiff(RAMP * 1023),
    "faint.tif": tiff(RAMP / 256),
    "signed.tif": tiff((RAMP * 2047 - 1024).astype(np.int16)),
    "preview.tif": tiff((255 - GREY[::10, ::10], {"subfiletype": 1}), GREY),
    "channels.tif": tiff(np.stack([DEEP] * 3), photometric="minisblack", metadata={"axes": "CYX"}),
    "twelve.png": imagecodecs.png_encode(np.dstack([DEEP >> 4] * 3)),
}


@pytest.mark.parametrize("name", RAMPS)
def test_a_ramp_of_any_depth_runs_from_black_to_white(name):
    found, expected = (
        from_bytes(name, RAMPS[name]),
        from_bytes("a.png", saved(Image.fromarray(GREY))),
    )
    np.testing.assert_allclose(found.instances[:, :3], expected.instances[:, :3], atol=0.01)
    assert len(np.unique(found.thumbnails)) > 200


def test_deep_pictures_share_one_range_that_a_hot_pixel_does_not_set(tmp_path):
    bright = np.full((60, 80), 1000, np.uint16)
    bright[0, 0] = 65535
    files = {"a/0.tif": tiff(np.full((60, 80), 250, np.uint16)), "b/1.tif": tiff(bright)}
    bags = load_folder(tmp_path, files)
    assert [bag[:, 0].mean() for bag in bags] == pytest.approx([250 / 1023, 1000 / 1023], abs=0.01)
    assert load(tmp_path, white=2000)[1][:, 0].mean() == pytest.approx(0.5, abs=0.01)
    assert "run from 250 to 1000, and are cut" in load(tmp_path, white=500).notes[0]
    with pytest.raises(DataError, match="must be more than black"):
        load(tmp_path, black=5000)


@pytest.mark.parametrize("name", ["a.tif", "a.gif"])
def test_every_page_is_read(name):
    first, *rest = (Image.new("L", (80, 60), level) for level in (0, 51, 102, 255))
    kind = "TIFF" if "tif" in name else "GIF"
    bags = from_bytes(name, saved(first, kind, save_all=True, append_images=rest))
    assert bags.instances[::48, 0] == pytest.approx([0, 0.2, 0.4, 1])
    assert bags.instance_metadata["page"][::48].tolist() == [1, 2, 3, 4]
    assert (mosaic_of(bags, 0).across, mosaic_of(bags, 0).down) == (16, 12)


def test_bad_pictures_can_be_left_out(tmp_path):
    with pytest.raises(Question) as raised:
        load_folder(
            tmp_path, FILES | {"empty/bad.jpg": b"?", "empty/worse.tif": RAMPS["dim.tif"][:99]}
        )
    assert (raised.value.option, raised.value.choices) == (
        "skip",
        ["empty/bad.jpg", "empty/worse.tif"],
    )
    for skip in (raised.value.choices, ["bad", "*.tif"]):
        bags = load(tmp_path, skip=skip)
        assert bags.labels.tolist() == LABELS
        assert "Left out 2 files, as you asked" in bags.notes[0]


def test_a_sound_picture_of_a_rare_kind_is_not_called_damaged():
    content = tiff(DEEP, photometric="palette", colormap=np.zeros((3, 2**16), np.uint16))
    with pytest.raises(DataError, match=r"^a\.tif has a rare kind of colour"):
        from_bytes("a.tif", content)
