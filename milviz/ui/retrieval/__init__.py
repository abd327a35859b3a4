"""The parts of the Prototypes and Retrieve pages, which look at the same trained encoder."""
