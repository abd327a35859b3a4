"""Features from a pretrained network. Only ``networks`` imports torch, on the first cache miss."""
