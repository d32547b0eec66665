"""`python -m rstack`."""

from rstack.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
