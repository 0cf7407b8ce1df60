"""Games on record, and the readers and writers that the formats of several games share."""
