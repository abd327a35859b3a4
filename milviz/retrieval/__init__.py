"""Query by bag, after Fu et al. 2015: prototypes learned from similar and dissimilar pairs."""

from milviz.retrieval.encoder import PrototypeEncoder
from milviz.retrieval.pair_file import read_pairs

__all__ = ["PrototypeEncoder", "read_pairs"]
