"""What all formats share: text as people save it, the size limits, and plans."""
