"""Which instances were seen together, where a bag holds several images."""

import re

from milviz.runtime.wording import words_of

_IMAGE = re.compile(
    r"(\w*image|img|picture|roi|fov|field|fieldofview|core|slide|section|scan|sample|file|well|"
    r"acquisition|frame)(id|name|number|no|nr|num|index)?"
)


def names_an_image(name: str) -> bool:
    """Whether it is such as "ROI", "ImageNumber" or "tma_core_id"."""
    words = words_of(name)
    return any(_IMAGE.fullmatch("".join(words[at:])) for at in range(len(words)))
