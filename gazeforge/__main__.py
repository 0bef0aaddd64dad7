"""`python -m gazeforge`."""

from gazeforge.cli import main

if __name__ == "__main__":
    main()
