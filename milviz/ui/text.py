"""Text for Streamlit, which renders Markdown nearly everywhere and fetches the images in it."""

import re
import string

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")


def escape(text: object) -> str:
    """Users' text, and errors that quote it, as Markdown that shows exactly that text."""
    return _PUNCTUATION.sub(r"\\\g<0>", str(text)).replace("\n", "  \n")
