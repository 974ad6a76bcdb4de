"""The frame: its passes, and the loops that run them. Start at frame.py."""
