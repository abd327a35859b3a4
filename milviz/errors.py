"""The error that users are meant to read."""


class DataError(ValueError):
    """Input that milviz cannot work with. The message names the cause and the place."""
