"""A thin layer over moderngl that knows nothing of shadows."""
