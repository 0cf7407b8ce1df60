"""What players remember between games: rote memory and opening books."""
