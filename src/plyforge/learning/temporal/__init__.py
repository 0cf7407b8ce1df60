"""The classic temporal-difference methods, as their papers describe them."""
