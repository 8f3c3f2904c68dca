"""The command line. A command gathers input, calls the Python API and shows the result."""
