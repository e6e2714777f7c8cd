"""File I/O: model directories, atomic writes and users' text files."""
