"""`python -m morphgold`."""

from morphgold.cli import main

if __name__ == "__main__":
    main()
