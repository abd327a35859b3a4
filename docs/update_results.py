"""Rewrite the generated parts of the results pages from the stored results."""

import re
from pathlib import Path

from milviz.papers import fu2015, tax2011
from milviz.papers.fu2015.markdown import comparison_tables
from milviz.papers.tax2011 import markdown

FOLDER = Path(__file__).parent


def generated() -> dict[Path, dict[str, str]]:
    """Each page's parts, by the names in its markers."""
    cells = tax2011.read_results()
    parts = {
        "agreement": markdown.agreement_sentence(cells),
        "auto": markdown.against_best_table(cells, "auto"),
        "shortfalls": markdown.shortfall_table(cells),
        "legend": markdown.LEGEND,
        **{
            f"table {number}": markdown.comparison_table(cells, datasets)
            for number, datasets in tax2011.TABLES.items()
        },
    }
    retrieval = {"retrieval": comparison_tables(fu2015.read_results())}
    return {FOLDER / "results.md": parts, FOLDER / "results-retrieval.md": retrieval}


def updated(page: str, parts: dict[str, str]) -> str:
    """The page with fresh text between each <!-- name --> and the <!-- end --> after it."""
    for name, text in parts.items():
        [found] = re.finditer(f"<!-- {name} -->(.*?)<!-- end -->", page, re.DOTALL)
        page = f"{page[: found.start(1)]}\n\n{text}\n\n{page[found.end(1) :]}"
    return page


if __name__ == "__main__":
    for path, parts in generated().items():
        path.write_text(updated(path.read_text(encoding="utf-8"), parts), encoding="utf-8")
