"""Words that have an order: low, medium and high; stages I to IV; ranges such as 30-60."""

import re
from collections.abc import Sequence

# Each runs from lowest to highest. Words for one step are joined by a bar.
_SCALES = (
    "none|no|zero, very low, low|lo, medium|med|mid|middle|moderate|intermediate|normal|average, "
    "high|hi, very high",
    "none|no|absent|normal|healthy|negative, minimal|trace, mild|slight|weak, moderate, "
    "severe|marked|strong, very severe|critical",
    "tiny, small, medium, large, huge",
    "early, mid|middle|intermediate, late|advanced",
    "very poor|very bad, poor|bad, fair|average, good, very good, excellent",
    "well, moderate|moderately, poor|poorly, undifferentiated",
    "never, rarely, sometimes, often, always",
    "strongly disagree, disagree, neutral, agree, strongly agree",
    "-|0, +|1+, ++|2+, +++|3+",
)
_RANKS = [
    {word: rank for rank, step in enumerate(scale.split(", ")) for word in step.split("|")}
    for scale in _SCALES
]
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
_FILLER = re.compile(r"\b(stage|grade|level|risk|who|differentiated)\b")
_STAGE = re.compile(rf"({'|'.join(_ROMAN)}) ?([a-d][1-3]?)?")
_NUMBERED = re.compile(r"(stage |grade |level |[cp]?[tn]|g)(\d) ?([a-d]?)")
_NUMBER = r"(-?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|inf))"
_RANGE = re.compile(rf"[\[(]?{_NUMBER} ?(?:,|-|–|to) ?{_NUMBER}[\])]?")
_BELOW = re.compile(rf"(?:<=?|≤|under|below) ?{_NUMBER}")
_ABOVE = re.compile(rf"(?:>=?|≥|over|above) ?{_NUMBER}|{_NUMBER}\+")

Rank = tuple[float, str]


def scale_order(levels: Sequence[str]) -> list[str] | None:
    """The levels from lowest to highest, if they are all steps of one scale."""
    words = [" ".join(level.lower().replace("_", " ").split()) for level in levels]
    bare = [_FILLER.sub("", word).strip() for word in words]
    scales: list[list[Rank | None]] = [
        [(ranks[word], "") if word in ranks else None for word in bare] for ranks in _RANKS
    ]
    for found in (*scales, _roman(bare), _numbered(words), _ranges(words)):
        ranks = [rank for rank in found if rank is not None]
        if len(ranks) == len(levels) and len(set(ranks)) > 1:
            return [level for _, level in sorted(zip(ranks, levels, strict=True))]
    return None


def _roman(words: list[str]) -> list[Rank | None]:
    matches = map(_STAGE.fullmatch, words)
    return [match and (_ROMAN.index(match[1]), match[2] or "") for match in matches]


def _numbered(words: list[str]) -> list[Rank | None]:
    """Such as "stage 2" or "T1b". T1 beside N1 is no scale."""
    matches = [match for match in map(_NUMBERED.fullmatch, words) if match]
    return [(int(match[2]), match[3]) for match in matches if match[1] == matches[0][1]]


def _ranges(words: list[str]) -> list[Rank | None]:
    """Ranges that do not overlap, as ids such as 1-2 and 1-3 would."""
    spans = []
    for word in words:
        if match := _RANGE.fullmatch(word):
            spans.append((float(match[1]), float(match[2])))
        elif match := _BELOW.fullmatch(word):
            spans.append((-float("inf"), float(match[1])))
        elif match := _ABOVE.fullmatch(word):
            spans.append((float(match[1] or match[2]), float("inf")))
    ends = [end for span in sorted(spans) for end in span]
    return [(low, "") for low, _ in spans] if ends == sorted(ends) else []
