"""Rewrite the generated parts of results.md from the stored results: run it with no arguments."""

import re
from pathlib import Path

from milviz.evaluation import tax2011
from milviz.evaluation.tax2011 import markdown
from milviz.evaluation.tax2011.targets import agreements

PAGE = Path(__file__).with_name("results.md")


def updated(page: str) -> str:
    """The page with fresh text between each <!-- name --> and the <!-- end --> after it."""
    cells = tax2011.read_results()
    parts = {
        "agreement": "\n".join(f"- {markdown.agreement_sentence(a)}" for a in agreements(cells)),
        "auto": markdown.against_best_table(cells, "auto"),
        "shortfalls": markdown.shortfall_table(cells),
        "legend": markdown.LEGEND,
        **{
            f"table {number}": markdown.comparison_table(cells, datasets)
            for number, datasets in tax2011.TABLES.items()
        },
    }
    for name, text in parts.items():
        [found] = re.finditer(f"<!-- {name} -->(.*?)<!-- end -->", page, re.DOTALL)
        page = f"{page[: found.start(1)]}\n\n{text}\n\n{page[found.end(1) :]}"
    return page


if __name__ == "__main__":
    PAGE.write_text(updated(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
