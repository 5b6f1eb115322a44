"""`python -m groundswell`, for where pip's folder of programs is not on the PATH."""

from groundswell.cli import main

if __name__ == "__main__":
    main()
