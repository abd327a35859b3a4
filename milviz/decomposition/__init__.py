"""Few numbers for many instances: principal components, and kinds found on them."""
