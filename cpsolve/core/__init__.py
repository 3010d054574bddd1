"""The plain values that every layer shares: errors, cells, limits, results and scenes."""
