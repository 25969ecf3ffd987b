"""`python -m belieflib`."""

from belieflib.cli import run

if __name__ == "__main__":
    run()
