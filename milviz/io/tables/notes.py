"""What a schema says, in sentences for the user."""

from collections import defaultdict

from milviz.io.options import ROLES
from milviz.io.schema import Dropped, Kept, Schema
from milviz.runtime.wording import listed

_KEEP = "To use such a column as a feature, choose to keep it"
_REASONS: dict[Kept | Dropped, str] = {
    "describes": "",
    "text": "not numbers",
    "id": "an id",
    "split": "a split of the data",
    "label": "another label",
    "some labels": "instance labels, but not for every instance",
    "per bag": f"one value for each bag. {_KEEP}",
    "position": f"a position. {_KEEP}",
    "clock": f"a clock, which only rises within each bag. {_KEEP}",
    "model": f"a model's output, which may give the label away. {_KEEP}",
    "phenotype": "no measurement was found, so each of their values is also a 0/1 feature",
    "ignored": "as you asked",
    "extra": "not in the first file",
    "empty": "empty",
    "counter": "row numbers",
    "label copy": "a copy of the label",
}


def notes_on_roles(schema: Schema) -> list[str]:
    """The guesses that no column's name vouches for."""
    named = {**schema.roles, "bag": " and ".join(schema.bag)}
    guessed = [role for role, origin in schema.origins.items() if origin == "values"]
    notes = []
    if guesses := [f"{ROLES[role]}: {named[role]}" for role in guessed if role != "group"]:
        notes.append(f"Guessed from the values: {'; '.join(guesses)}.")
    if "group" in guessed:
        notes.append(
            f"Bags with the same {named['group']} seem to belong together, as a patient's do, so "
            "they are one group and stay on one side of every split. If they are independent, "
            "choose no group."
        )
    if "label" not in schema.roles and "label" not in schema.origins:
        notes.append("No label column was found, so the bags are unlabelled.")
    return notes


def notes_on_columns(schema: Schema) -> list[str]:
    """What became of the columns that have no role and are no features."""
    by_reason: defaultdict[Kept | Dropped, list[str]] = defaultdict(list)
    for name in dict.fromkeys([*schema.columns, *schema.dropped]):
        if (reason := schema.metadata.get(name) or schema.dropped.get(name)) is not None:
            by_reason[reason].append(name)
    notes = []
    for reason, names in by_reason.items():
        which = listed(names, 20)
        fate = f"Kept {which} as metadata" if names[0] in schema.metadata else f"Left out {which}"
        notes.append(f"{fate}: {_REASONS[reason]}." if _REASONS[reason] else f"{fate}.")
    return notes
