"""All that is read or written: models, scene files, captures, pictures and films."""
