from .encoder import PrototypeEncoder as PrototypeEncoder
from .pair_file import read_pairs as read_pairs
