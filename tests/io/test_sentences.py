"""Tables with a column of text."""

import numpy as np
import pandas as pd
import pytest

from milviz import DataError
from milviz.io.features.words import hashed_words
from milviz.io.options import Question
from milviz.io.tables.sentences import split_sentences
from tests.io.writers import load, load_text, written

SENTENCES = [
    *("The soup came after 45 minutes, cold.", 'We asked for "no nuts"; we got nuts!'),
    *("Dr. Lee liked the 2 desserts, too.", "Would we go there again?"),
    *("It opens at 9 and shuts at 5.", "The café has 3, 4 or 5 tables."),
    *("The bread was warm and fresh.", "Nobody brought us the bill."),
]
ROWS = pd.DataFrame(
    {"review": np.repeat(list("abcd"), 2), "verdict": np.repeat(["bad", "good"] * 2, 2)}
).assign(sentence=SENTENCES)
DOCUMENTS = ROWS.groupby(["review", "verdict"], as_index=False).agg(" ".join)


@pytest.mark.parametrize("table", [ROWS, DOCUMENTS, DOCUMENTS[["sentence", "verdict"]]])
@pytest.mark.parametrize("form", [",", ";", "\t", "xlsx", "parquet", "frame"])
def test_sentences_or_documents_in_any_form(tmp_path, table, form):
    if form == "frame":
        bags = load(table, text="sentence")
    elif len(form) == 1:
        bags = load_text(tmp_path, table.to_csv(sep=form, index=False), text="sentence")
    else:
        content = written(table.to_excel if form == "xlsx" else table.to_parquet, index=False)
        bags = load_text(tmp_path, content, f"reviews.{form}", text="sentence")
    assert (bags.sizes.tolist(), bags.labels.tolist()) == ([2] * 4, ["bad", "good"] * 2)
    assert bags.instance_names.tolist() == SENTENCES
    assert bags.ids.tolist() == list("abcd" if "review" in table else "1234")
    np.testing.assert_array_equal(bags.instances, hashed_words(SENTENCES))


def test_a_table_with_only_text_asks_for_its_column(tmp_path):
    for table in (ROWS, DOCUMENTS):
        with pytest.raises(Question) as raised:
            load_text(tmp_path, table.to_csv(index=False))
        assert (raised.value.option, raised.value.choices) == ("text", ["sentence"])
    assert "choose it as the text column" in load(ROWS.assign(u=np.arange(8) / 3)).notes[0]


def test_other_columns_are_metadata_and_blank_text_is_left_out():
    table = ROWS.assign(length=np.arange(8) / 2, sentence=["", *SENTENCES[1:]])
    bags = load(table, text="sentence")
    assert (bags.sizes.tolist(), bags.n_features) == ([1, 2, 2, 2], 256)
    assert bags.instance_metadata["length"][0] == 0.5
    assert "Left out 1 row with no text: row 1." in bags.notes
    assert load(table, text="sentence", keep="length").n_features == 257
    with pytest.raises(DataError, match="length holds no text"):
        load(table, text="length")


def test_the_rows_of_one_or_two_bags_are_not_taken_for_documents():
    assert load(ROWS[:4], text="sentence", label="verdict").sizes.tolist() == [2, 2]
    one = ROWS[:2].rename(columns={"review": "document"})
    with pytest.raises(Question, match="bag column"):
        load(one, text="sentence")


def test_paragraphs_in_quotation_marks(tmp_path):
    table = DOCUMENTS.assign(sentence=DOCUMENTS["sentence"].str.replace("cold. ", "cold.\n\n"))
    bags = load_text(tmp_path, table.to_csv(index=False), text="sentence", bag="review")
    assert (bags.ids.tolist(), bags.instance_names.tolist()) == (list("abcd"), SENTENCES)


def test_words_need_no_fitting_and_shared_ones_bring_sentences_together():
    rows = hashed_words(["a b c d", "D, c; B a!", "a b x y", "p q r s", "?!"])
    np.testing.assert_array_equal(rows[2], hashed_words(["a b x y"])[0])
    np.testing.assert_allclose(rows @ rows[0], [1, 1, 0.5, 0, 0], atol=0.15)
    # SHAKE-128 of "a" begins with the byte 0x85.
    assert (hashed_words(["a"])[0, :8] * 16).tolist() == [1, -1, -1, -1, -1, 1, -1, 1]


def test_splitting():
    text = 'He said "Go." J. Smith went, e.g. by bus.<br />好。不好！'
    assert split_sentences(text) == [
        'He said "Go."',
        "J. Smith went, e.g. by bus.",
        "好。",
        "不好！",
    ]


def test_a_function_of_ones_own_gets_the_sentences():
    bags = load(DOCUMENTS, text="sentence", features=lambda texts: [[len(t)] for t in texts])
    assert bags.instances.ravel().tolist() == list(map(len, SENTENCES))


@pytest.mark.parametrize(
    "sentences",
    [
        ("Tax et al. [2011] saw approx. 5 herons.", "They flew off."),
        ("The test by J. Smith found hepatitis B.", "Treatment began."),
        ("यह नदी है।", "पानी ठंडा है।"),
        ("أين الكتاب؟", "هو على الطاولة."),
    ],
)
def test_the_ends_of_sentences(sentences):
    assert split_sentences(" ".join(sentences)) == list(sentences)


def test_a_word_with_vowel_signs_is_one_word():
    # These have the same consonants.
    assert abs(np.prod(hashed_words(["किताब", "कातिब"]), axis=0).sum()) < 0.3


@pytest.mark.parametrize(
    "text", ["good phone {}", "这家店的汤很好喝{}", "Paid 1{} for 2. " * 9000], ids=range(3)
)
def test_text_of_any_language_or_length(tmp_path, text):
    rows = "".join(f"d{n // 2},{text.replace('{}', str(n))},{n // 2 % 2}\n" for n in range(8))
    bags = load_text(tmp_path, "doc,text,label\n" + rows, text="text")
    assert (bags.sizes.tolist(), bags.labels.tolist()) == ([2] * 4, [0, 1] * 2)


@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize(
    "last", ['They said so." We agree.', "No mark closes it.", 'It ends "here"']
)
def test_a_stray_quote_swallows_no_rows(tmp_path, separator, last):
    texts = ["Warm tea.", '"Fresh it said.', "Soft chairs.", last, "A wrong bill."]
    rows = "".join(f"{text}{separator}{'ab'[n % 2]}\n" for n, text in enumerate(texts))
    bags = load_text(tmp_path, f"review{separator}label\n{rows}", text="review")
    assert bags.labels.tolist() == list("ababa")


def test_quotes_that_may_or_may_not_join_rows_are_refused(tmp_path):
    with pytest.raises(DataError, match=r"row 3 has a quotation mark .* next 1 line"):
        load_text(tmp_path, 'review,label\nFine.,1\n"Stale.,0\nA 12",1\nCold.,0\n', text="review")
