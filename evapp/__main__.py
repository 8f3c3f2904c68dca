import os
import sys

if __name__ == "__main__":
    # `python -m` looks in the current folder first, where a document may be called random.py.
    if not sys.flags.safe_path and sys.path[0] == os.getcwd():  # noqa: PTH109
        del sys.path[0]
    from evapp.cli.main import main

    main()
