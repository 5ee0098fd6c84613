"""`python -m bitextlake`, and the `bitextlake` script."""

import sys

try:
    from bitextlake.app.cli import main
except KeyboardInterrupt:  # Before `main` can deal with signals.
    sys.exit(130)

if __name__ == "__main__":
    main()
