"""Which column says whether a time ended in its event, and how it says so.

A wrong guess would turn every result round, so what is not a convention is asked.
"""

import re
from collections.abc import Iterable, Mapping, Sequence

from milviz.arrays import AnyArray, Bools
from milviz.errors import DataError
from milviz.runtime.wording import counted, listed, words_of

FORMER_LABEL, FORMER_EVENT = "former label", "former event"
Coding = dict[str, bool]
"""Whether each value stands for an event. A value that it lacks says nothing."""

_ENDPOINTS = "os|pfs|dfs|rfs|dss|pfi|dfi|efs"
_TIME = re.compile(
    rf"\w*times?|survival|surv|days|weeks|months|years|duration|tte|ttp|follow|followup|fu|t|{_ENDPOINTS}"
)
_ENDED = "dead|deaths?|died|deceased|events?|relapsed?|recurred|recurrence|progress(ed|ion)|failure"
_LASTING = "alive|living|survived|censored|censorship"
# R's data sets write 1 for an event in "cens", and clinical trials write 0. SEER has 1 for alive.
_TWO_WAYS = "cens|censor|censoring|cnsr|vital"
_EVENT = re.compile(f"{_ENDED}|{_LASTING}|{_TWO_WAYS}|status|fustat|observed|e|{_ENDPOINTS}")
_FILLER = re.compile("survival|surv|overall|patient|is|has|indicator|flag")
_VAGUE, _PLAIN = ("label", "target", "outcome", "y"), re.compile("event|cens", re.IGNORECASE)
_UNKNOWN = re.compile("|na|n a|unknown|not (reported|available|applicable)")
_YES = {"1": True, "true": True, "yes": True, "y": True}
_YES |= {"0": False, "false": False, "no": False, "n": False}
_MOST_VALUES = 4


class EventDoubt(DataError):
    """A ``question`` for the user, with the options that each of the ``answers`` sets."""

    question: str
    answers: dict[str, dict[str, str]]


def names_a_time(name: str) -> bool:
    words = words_of(name)
    return any(map(_TIME.fullmatch, words)) and {"age", "date", "smoking", "pack"}.isdisjoint(words)


def names_an_event(name: str) -> bool:
    return any(map(_EVENT.fullmatch, words_of(name)))


def event_column(time: str, columns: Mapping[str, Sequence[str]]) -> str:
    """Which of some columns, given with their distinct values, goes with the times. Or ""."""
    own = FORMER_EVENT if time == FORMER_LABEL else f"{time} event"
    if own in columns:
        return own
    # The likeliest shares a word with the time, as os_event does with os_months.
    ranks = {name: _rank(name, values, time) for name, values in columns.items()}
    if not names_a_time(time):
        # A label that is called just that may be a time too, but only the user knows.
        is_vague = time.casefold() in _VAGUE
        ranks = {name: 1 for name in ranks if is_vague and ranks[name] > 1 and _PLAIN.search(name)}
    if not (best := max(ranks.values(), default=0)):
        return ""
    found = [name for name in ranks if ranks[name] == best]
    if len(found) == 1 and best > 1:
        return found[0]
    raise _doubt(
        f"Some of the times in {time} may be censored. Which column says whether the event came? "
        f"Candidates: {listed(found)}.",
        {name: {"event": name} for name in found},
        "Name it with event= (--event)",
    )


def _rank(name: str, values: Sequence[str], time: str) -> int:
    words, of_time, values = set(words_of(name)), set(words_of(time)), _known(values)
    if not 0 < len(values) <= _MOST_VALUES:
        return 0
    if not names_an_event(name):
        return int(all(_by_word(each) is not None for each in values))
    rest = [w for w in words - of_time if not (_EVENT.fullmatch(w) or _FILLER.fullmatch(w))]
    # Of several endpoints, a bare "dead" is the event of overall survival alone.
    mine, its = ({w for w in each if re.fullmatch(_ENDPOINTS, w)} for each in (of_time, words))
    is_other = mine != its and (mine | its) != {"os"}
    return 1 if rest or is_other else 3 if words & of_time else 2


def event_coding(name: str, values: Iterable[str], stated: str | None = None) -> Coding:
    """Of a column's distinct values. ``stated`` has those that are events, between commas."""
    values = _known(values)
    if stated is not None:
        spelt = {each.casefold(): each for each in values}
        events = [stated] if stated.casefold() in spelt else stated.split(",")
        if absent := [each for each in events if each.strip().casefold() not in spelt]:
            raise DataError(f"{name} is never {listed(absent)}. It is {listed(values, 12)}.")
        ended = {each.strip().casefold() for each in events}
        return {each: each.casefold() in ended for each in values}
    meanings = [_by_word(each) for each in values]
    is_lasting, is_two_way = (
        any(re.fullmatch(pattern, word) for word in words_of(name))
        for pattern in (f"{_LASTING}|free|no|not", _TWO_WAYS)
    )
    if None in meanings and not is_two_way:
        if all(each.casefold() in _YES for each in values):
            meanings = [_YES[each.casefold()] != is_lasting for each in values]
        elif sorted(values) == ["1", "2"] and not is_lasting:
            meanings = [each == "2" for each in values]
    if None not in meanings:
        return dict(zip(values, map(bool, meanings), strict=True))
    raise _doubt(
        f"Which value of {name} means that the event came? It has {listed(values, 12)}.",
        {f"{each} is the event": {"event_value": each} for each in values[:_MOST_VALUES]},
        "Name it with event_value= (--event-value)",
    )


def event_note(time: str, name: str, coding: Coding, events: Bools, groups: AnyArray | None) -> str:
    count, ended = int(events.sum()), listed(value for value in coding if coding[value])
    note = f"Read {counted(count, 'event')} among {counted(len(events), 'bag')}"
    if groups is not None and len(set(groups)) < len(groups):
        note += f" ({len(set(groups[events])):,} among {counted(len(set(groups)), 'group')})"
    note += f", where {name} is {ended}" if ended else f" from {name}"
    return f"{note}. The other {len(events) - count:,} times in {time} are censored."


def _known(values: Iterable[str]) -> list[str]:
    return [each for each in values if not _UNKNOWN.fullmatch(" ".join(words_of(each)))]


def _by_word(value: str) -> bool | None:
    """What a value says by itself, as "Dead" and cBioPortal's "1:DECEASED" do."""
    if coded := re.fullmatch(r"([01]):\D+", value):
        return coded[1] == "1"
    words = " ".join(words_of(value))
    if re.fullmatch(f"{_LASTING}|no ({_ENDED})|(disease|event) ?free", words):
        return False
    return True if re.fullmatch(f"({_ENDED})( ({_ENDED}))?", words) else None


def _doubt(question: str, answers: dict[str, dict[str, str]], remedy: str) -> EventDoubt:
    doubt = EventDoubt(f'{question} {remedy}, or give event="" if all the times are exact.')
    doubt.question, doubt.answers = question, answers | {"All times are exact": {"event": ""}}
    return doubt
