"""Judging techniques: error against the reference, time, and reports of both."""
