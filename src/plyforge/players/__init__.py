"""Who plays: descriptions, kinds, levels and outside engines."""
