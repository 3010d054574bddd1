"""Text to puzzle and back."""

FORMATS = ("halloween", "unlock", "picture", "mapf")
