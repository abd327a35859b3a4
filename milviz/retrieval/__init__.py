"""Query by bag, after Fu et al. 2015: prototypes learned from similar and dissimilar pairs."""

from milviz.retrieval.encoder import PrototypeEncoder

__all__ = ["PrototypeEncoder"]
