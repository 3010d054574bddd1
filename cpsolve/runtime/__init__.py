"""Running things safely: other processes, pools of them, users' Python files, and output files."""
