"""``python -m milviz`` is the ``milviz`` command."""

from milviz.cli import main

raise SystemExit(main())
