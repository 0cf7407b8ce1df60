"""Best-first searches, which decide what is worth thinking about. They share one tree: see `growth`."""
