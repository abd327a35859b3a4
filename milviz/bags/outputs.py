"""Which columns hold another model's outputs, and which class each one stands for."""

import re
from typing import Any

import numpy as np

from milviz.arrays import AnyArray
from milviz.bags import Bags
from milviz.bags.targets import Target
from milviz.bags.types import level_text
from milviz.runtime.wording import words_of

_OUTPUT = re.compile(
    r"\b(attentions?|attn|logits?|preds?|predictions?|predicted|prob[as]?|probabilit(y|ies))\b"
    r"|^y ?hat|^(model|inst|instance|tile|patch) scores?$"
)
# As in "p_tumour", "logit 0" and "p_1 (resnet)".
_FOR_A_CLASS = re.compile(
    r"(.*?(?<![a-z])(?:p|prob[as]?|probability|logits?|score|pred)[_. ](?:class[_ ])?)"
    r"(.+?)( \(.+\))?",
    re.IGNORECASE,
)


def names_a_model_output(name: str) -> bool:
    """Whether it is a model's prediction or attention, as "Y_hat" and "attention_scores" are."""
    words = " ".join(words_of(name))
    return bool(_OUTPUT.search(words)) and not re.search("feat|embed", words)


def are_probabilities(values: AnyArray) -> bool:
    return not ((values < 0) | (values > 1)).any()


def is_model_output(bags: Bags, name: str) -> bool:
    """Whether a metadata column is a model's answer, and so no fact about the bags."""
    values, words = bags.metadata[name], words_of(name)
    if name == "Y":
        # CLAM writes the label beside its predictions, as the number of the class.
        return any(each.startswith("Y_hat") for each in bags.metadata)
    # A clinical score has such a name too, but seldom runs from 0 to 1.
    is_named = words in (("score",), ("risk",)) or (words[:1] == ("p",) and words != ("p", "value"))
    is_score = is_named and values.dtype.kind == "f" and are_probabilities(values)
    return is_score or names_a_model_output(name)


def class_named(bags: Bags, name: str) -> Any:
    """The class that a column such as "p_tumour" is named after, or None."""
    word = match[2] if (match := _FOR_A_CLASS.fullmatch(name)) else name
    if word.isdigit() and "Y" in bags.metadata and is_model_output(bags, "Y"):
        found = np.unique(np.asarray(bags.labels)[bags.metadata["Y"] == int(word)]).tolist()
    else:
        classes = bags.classes.tolist()
        found = [each for each in classes if level_text(each) == word]
        words = {each: words_of(str(each)) for each in classes}
        found = found or [each for each in classes if words[each] == words_of(word)]
        # "p_normal" may leave out what normal_tissue shares with tumor_tissue.
        shared = set.intersection(*map(set, words.values())) if words else set()
        found = found or [each for each in classes if {*words[each]} - shared == {*words_of(word)}]
    return found[0] if len(found) == 1 else None


def columns_like(bags: Bags, pattern: str) -> list[str]:
    """The numeric metadata that a pattern such as "p_*" stands for."""
    return [name for name in _numeric(bags) if _pattern_of(name) == pattern]


def score_choices(bags: Bags, target: Target) -> dict[str, bool]:
    """The columns and patterns that may be judged as scores, and whether each looks like one."""
    choices = {}
    for name in _numeric(bags):
        own = columns_like(bags, pattern := _pattern_of(name))
        named = {class_named(bags, each) for each in own} - {None} if len(own) > 1 else set()
        if len(target.classes) and len(own) == len(named) == len(bags.classes):
            choices[pattern] = True
        elif not target.score_shape and (bags.metadata[name] % 1 > 0).any():
            choices[name] = is_model_output(bags, name)
    return choices


def _numeric(bags: Bags) -> list[str]:
    return [name for name, values in bags.metadata.items() if values.dtype.kind in "iuf"]


def _pattern_of(name: str) -> str:
    match = _FOR_A_CLASS.fullmatch(name)
    return f"{match[1]}*{match[3] or ''}" if match else name


def instance_score_columns(bags: Bags, model: str = "") -> dict[str, bool]:
    """The instances' numeric metadata, and whether each is a model's output.

    Those come first, led by the one whose name is most like ``model``.
    """
    columns = bags.instance_metadata.items()
    names = [name for name, each in columns if each.dtype.kind in "iuf" and np.isfinite(each).any()]
    names.sort(key=lambda name: -len({*words_of(name)} & {*words_of(model)}))
    names.sort(key=lambda name: not names_a_model_output(name))
    return {name: names_a_model_output(name) for name in names}
