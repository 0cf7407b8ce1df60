"""`python -m plyforge` is the `plyforge` command."""

from plyforge.cli import main

if __name__ == "__main__":
    main()
