"""Files on disk: their text, their safe writing and their formats' versions."""
