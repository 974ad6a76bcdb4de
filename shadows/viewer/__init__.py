"""The interactive demo. `Session` is its state; the other modules show it or change it."""
