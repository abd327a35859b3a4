"""A model trained on all the known bags, and what it says of new ones."""
