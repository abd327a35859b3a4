"""Files as people save them give the same bags as a clean one."""

import codecs
import unicodedata

import openpyxl
import pytest

from milviz import DataError
from milviz.io.formats import delimited
from milviz.io.tables import gathering
from tests.io.writers import load, load_text

CLEAN = """\
bag,label,area,ratio
007,0,1250.5,-0.25
007,0,3.125,0.5
7,1,12,0.001
NA,1,4.75,2
Zoë,0,8.5,-3
Zoë,0,9.25,7
"""
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

VARIANTS = {
    "semicolons and decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1250,5", "1.250,5"),
    "thousands spaces": EUROPEAN.replace("1250,5", "1\u202f250,5"),
    "thousands commas": CLEAN.replace("1250.5", '"1,250.5"'),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "  \t ").replace("\n", " \n  "),
    "no-break spaces": CLEAN.replace(",", " ").replace(" ", "\u00a0", 5),
    "byte-order mark": codecs.BOM_UTF8 + CLEAN.encode(),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": CLEAN.replace("Zoë", unicodedata.normalize("NFD", "Zoë"), 1),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line break": CLEAN.rstrip(),
    "title rows": "Cell study, spring\nExported,2024\n\n" + CLEAN,
    "padded title rows": "Cell study,,,\n,,,\n" + CLEAN,
    "comments": f"# made by a script, v2\n% it's 4 columns\n{HEADER}\n# the data\n{BODY}",
    "header as a comment": "# " + CLEAN,
    "units": f"{HEADER}\n,,mm²,(ratio)\n{BODY}",
    "units that are dashes": f"{HEADER}\n,,-,-\n{BODY}",
    "blank rows": CLEAN.replace("\n7,", "\n\n,,,\n  \n7,") + "\n\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "some trailing separators": CLEAN.replace("5\n", "5,,\n"),
    "an empty first column": "," + CLEAN.replace("\n", "\n,"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "a space before quotes": CLEAN.replace(",0,", ', "0",'),
    "letter case": CLEAN.replace("bag,label", "Bag ID,LABEL"),
    "typographic minus": CLEAN.replace("-", "−"),
    "accountants' negatives": CLEAN.replace("-0.25", "(0.25)").replace("-3", "3-"),
    "percentages": CLEAN.replace(",0.5\n", ",50%\n"),
    "a repeated header": CLEAN.replace("NA,", f"{HEADER}\nNA,"),
    "a total and a remark": CLEAN + "Total,,1288.125,6.251\nMeasured by the lab\n",
    "row names from R": HEADER + "".join(f"\n{n},{x}" for n, x in enumerate(BODY.split(), 1)),
}


def assert_clean(bags):
    assert bags.ids.tolist() == ["007", "7", "NA", "Zoë"]
    assert bags.labels.tolist() == [0, 1, 1, 0]
    assert bags.labels.dtype.kind == "i"
    assert bags.feature_names.tolist() == ["area", "ratio"]
    assert [bag.tolist() for bag in bags] == [
        [[1250.5, -0.25], [3.125, 0.5]],
        [[12, 0.001]],
        [[4.75, 2]],
        [[8.5, -3], [9.25, 7]],
    ]


def test_a_clean_file_needs_no_note(tmp_path):
    bags = load_text(tmp_path, CLEAN)
    assert_clean(bags)
    assert bags.notes == ()


@pytest.mark.parametrize("variant", VARIANTS)
def test_same_bags_as_the_clean_file(tmp_path, variant):
    assert_clean(load_text(tmp_path, VARIANTS[variant]))


@pytest.mark.parametrize(
    ("variant", "note"),
    [("title rows", "Cell study"), ("units", "mm²"), ("a total and a remark", "row 8")],
)
def test_skipped_rows_are_told(tmp_path, variant, note):
    assert note in " ".join(load_text(tmp_path, VARIANTS[variant]).notes)


def test_rows_that_are_commented_out_are_told_and_ids_may_start_with_a_hash(tmp_path):
    bags = load_text(tmp_path, "# z,1,0.5\n#1,1,1.5\n#1,1,2.5\n# y,0,3.5\n#2,0,4.5\n#2,0,5.5\n")
    assert bags.ids.tolist() == ["#1", "#2"]
    assert bags.notes[:2] == ("Skipped 1 title row: # z 1 0.5.", "Skipped as a comment: row 4.")


def test_a_feature_that_is_mostly_text_is_still_reported(tmp_path):
    with pytest.raises(DataError, match="2 missing or non-numeric cells: row 2, column dose"):
        load_text(tmp_path, "bag,dose,u\na,low,1.5\na,<LOD,2.5\nb,0.25,3\n")


def test_a_comma_that_could_be_either_is_asked_about(tmp_path):
    text = "bag;label;size\na;0;1,250\na;0;2,500\nb;1;3,750\n"
    with pytest.raises(DataError, match=r"1,250 in size .* decimal="):
        load_text(tmp_path, text)
    assert load_text(tmp_path, text, decimal=",").instances[0, 0] == 1.25
    assert load_text(tmp_path, text, decimal=".").instances[0, 0] == 1250


def test_a_column_in_doubt_follows_the_others(tmp_path):
    bags = load_text(tmp_path, "bag;a;b;c\np;1,250;0,5;1.250\np;2,500;1,25;17\n")
    assert bags.instances.tolist() == [[1.25, 0.5, 1250], [2.5, 1.25, 17]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("12,", "12,5,"), "row 4 has more cells"),
        (CLEAN.replace("NA,", '"NA,'), "row 5 has a quotation mark that is not closed"),
        (CLEAN.replace("NA,", '"NA,').replace("9.25", '9.25"'), "row 5 has a quotation mark"),
        ("% a, b , c\n1 1 0.5 2\n1 1 1.5 7\n0 2 2.5 4\n0", "row 5"),
        (HEADER, "no rows of data"),
        ("\n \n", "no rows of data"),
        ("", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a binary format that milviz reads"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        load_text(tmp_path, text)


GAPS = "Title\nbag,label,u,v\na,0,1,10\n\na,0,,20\nb,1,3,30\nb,1,8,40\nc,1,oops,50\n"


def test_missing_cells_are_reported_by_the_rows_of_the_file(tmp_path):
    with pytest.raises(DataError) as raised:
        load_text(tmp_path, GAPS)
    assert 'row 5, column u (empty); row 8, column u ("oops")' in str(raised.value)


@pytest.mark.parametrize(
    ("missing", "instances", "notes"),
    [
        ("drop_rows", [[1, 10], [3, 30], [8, 40]], ["Dropped 2 rows", "left of 1 bag: c"]),
        ("drop_columns", [[10], [20], [30], [40], [50]], ["Dropped 1 column"]),
        ("impute", [[1, 10], [3, 20], [3, 30], [8, 40], [3, 50]], ["Imputed 2", "median"]),
    ],
)
def test_remedies_for_missing_cells_are_told(tmp_path, missing, instances, notes):
    bags = load_text(tmp_path, GAPS, missing=missing)
    assert bags.instances.tolist() == instances
    assert all(note in " ".join(bags.notes) for note in notes)


def test_missing_cells_in_bags_whose_rows_are_apart(tmp_path):
    text = "bag,tile,u\na,p,1.5\nb,q,2.5\na,r,\nb,s,4.5\na,t,5.5\n"
    with pytest.raises(DataError, match="row 4, column u"):
        load_text(tmp_path, text)
    bags = load_text(tmp_path, text, missing="drop_rows")
    assert [bag.tolist() for bag in bags] == [[[1.5], [5.5]], [[2.5], [4.5]]]
    assert bags.instance_names.tolist() == list("ptqs")


def test_a_long_file_with_its_faults_far_down(tmp_path):
    lines = ["bag;u", *(f"b{row % 300};{row},5" for row in range(20_000))]
    lines[19_000] = "b0;1.234,5"
    bags = load_text(tmp_path, "\n".join(lines))
    assert bags[0][[0, 1, -4, -1], 0].tolist() == [0.5, 300.5, 1234.5, 19_800.5]
    lines[19_500] = "b0;oops"
    with pytest.raises(DataError, match="row 19501, column u"):
        load_text(tmp_path, "\n".join(lines))


@pytest.mark.parametrize("cell", ["NA", "?", "nan", "inf", "#DIV/0!", "oops"])
def test_a_bad_cell_in_the_first_row_does_not_make_it_a_header(tmp_path, cell):
    with pytest.raises(DataError, match="row 1, column 3"):
        load_text(tmp_path, f"a,0,{cell},1.5\na,0,2.5,1\nb,1,3.5,2\nb,1,4.5,3\n")


def test_a_row_with_no_bag_cannot_be_imputed(tmp_path):
    text = CLEAN.replace("NA,", ",")
    with pytest.raises(DataError, match="1 row with no bag: row 5"):
        load_text(tmp_path, text, missing="impute")
    assert load_text(tmp_path, text, missing="drop_rows").ids.tolist() == ["007", "7", "Zoë"]


def test_a_workbook_with_a_cover_sheet_titles_and_numbers_as_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this study"])
    sheet = book.create_sheet("Cells")
    rows = [line.split(";") for line in EUROPEAN.splitlines()]
    rows[1][0], rows[2][2] = 7, 3.125
    for row in [["Cell study"], [], *rows]:
        sheet.append([None, *row])
    sheet["B4"].number_format = "000"
    book.save(tmp_path / "study.xlsx")
    bags = load(tmp_path / "study.xlsx")
    assert_clean(bags)
    assert bags.notes[0] == "Read the sheet Cells, and not Sheet."
    with pytest.raises(DataError, match=r"has no sheet 'x'\. It has: Sheet and Cells"):
        load(tmp_path / "study.xlsx", sheet="x")


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for line in ["Cell study", *CLEAN.splitlines()]:
        book.active.append(line.split(","))
    for cells in ("A1:D1", "A3:A4", "B3:B4", "B5:B6", "A7:A8"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "study.xlsx")
    assert_clean(load(tmp_path / "study.xlsx"))


@pytest.mark.parametrize("block_bytes", [0, 30])
def test_a_file_read_in_many_blocks_gives_the_same_bags(block_bytes, tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(gathering, "_BLOCK_CELLS", 0)
    monkeypatch.setattr(gathering, "_FEWEST_ROWS", 2)
    for content in (CLEAN, *VARIANTS.values()):
        assert_clean(load_text(tmp_path, content))
    remarks = 'bag,label,remark,x\na,0,"two\nlines",1.5\nb,1,,2.5\na,0,"p,q",3.5\n'
    assert [bag.tolist() for bag in load_text(tmp_path, remarks)] == [[[1.5], [3.5]], [[2.5]]]


def test_an_encoding_other_than_utf8_is_named_or_given(tmp_path):
    bags = load_text(tmp_path, CLEAN.replace("area", "площадь").replace("ë", "e").encode("cp1251"))
    assert bags.feature_names[0] == "площадь"
    assert "as cp1251" in bags.notes[0]
    polish = CLEAN.replace("area", "długość").encode("cp1250")
    assert load_text(tmp_path, polish, encoding="cp1250").feature_names[0] == "długość"
    with pytest.raises(DataError, match="Choose its encoding"):
        load_text(tmp_path, polish, encoding="utf-8")
    with pytest.raises(DataError, match="no text encoding called zip"):
        load_text(tmp_path, polish, encoding="zip")


@pytest.mark.parametrize(
    ("word", "encoding"), [("Größe", "cp1252"), ("año", "cp1252"), ("Иван", "cp1251")]
)
def test_one_word_among_many_numbers_tells_the_encoding(tmp_path, word, encoding):
    rows = "".join(f"{n // 3},{n // 3 % 2},{n * 0.37:.2f}\n" for n in range(300))
    bags = load_text(tmp_path, f"bag,label,{word}\n{rows}".encode(encoding))
    assert bags.feature_names.tolist() == [word]


@pytest.mark.parametrize("word", ["ÄÖÜ", "−", "№", "Łódź", "°C"])
def test_utf8_is_never_taken_for_another_encoding(tmp_path, word):
    bags = load_text(tmp_path, f"bag,label,u\n{word},1,0.5\n")
    assert (bags.ids.tolist(), bags.notes) == ([word], ())


def test_a_stray_zero_byte_is_not_taken_for_utf16(tmp_path):
    with pytest.raises(DataError, match="zero byte, in line 2"):
        load_text(tmp_path, "bag,label,area\na,ill\0,1.5\na,ill,2.5\nb,well,3.5\n")
