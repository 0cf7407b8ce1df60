"""Opening books that learn, for any game. docs/books.md describes the rules and the file."""
