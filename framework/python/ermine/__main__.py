"""The runner, which the package carries."""
import os
import sys
from pathlib import Path


def main() -> None:
    runner = Path(__file__).parent / "bin" / "ermine"
    os.execv(runner, [str(runner), *sys.argv[1:]])


if __name__ == "__main__":
    main()
