"""Times and sizes in words."""

# As Streamlit counts its upload limit.
MEGABYTE = 2**20


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} seconds" if seconds >= 1.5 else "a second"


def size_in_words(size: float) -> str:
    megabytes = min(size, 10**30) / MEGABYTE
    return f"{megabytes:.4g} MB" if megabytes < 1024 else f"{megabytes / 1024:.4g} GB"
