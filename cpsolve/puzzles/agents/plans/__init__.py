"""The methods that find plans. None of them proves anything."""
