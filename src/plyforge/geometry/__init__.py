"""What a game's rules imply about its boards, found by sampling games: the user gives no hints.

`description` says what is found, `finding` runs the steps, and each step has a file. All of it comes from a sample, so
it may guide learning, but no proof or table may rest on it.
"""
