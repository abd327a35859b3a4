"""Rewrite the generated parts of the results pages from the stored results."""

import re
from pathlib import Path

from milviz.evaluation import fu2015, tax2011
from milviz.evaluation.fu2015.markdown import comparison_tables
from milviz.evaluation.tax2011 import markdown
from milviz.evaluation.tax2011.targets import agreements

PAGES = [Path(__file__).with_name(name) for name in ("results.md", "results-retrieval.md")]


def updated(page: str) -> str:
    """The page with fresh text between each <!-- name --> and the <!-- end --> after it."""
    cells = tax2011.read_results()
    parts = {
        "agreement": "\n".join(f"- {markdown.agreement_sentence(a)}" for a in agreements(cells)),
        "auto": markdown.against_best_table(cells, "auto"),
        "shortfalls": markdown.shortfall_table(cells),
        "retrieval": comparison_tables(fu2015.read_results()),
        "legend": markdown.LEGEND,
        **{
            f"table {number}": markdown.comparison_table(cells, datasets)
            for number, datasets in tax2011.TABLES.items()
        },
    }
    return re.sub(
        "<!-- (.*?) -->.*?<!-- end -->",
        lambda found: f"<!-- {found[1]} -->\n\n{parts[found[1]]}\n\n<!-- end -->",
        page,
        flags=re.DOTALL,
    )


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(updated(path.read_text(encoding="utf-8")), encoding="utf-8")
