"""Run a module with unquoted arguments: `python -m spacy_wsd.cli.launcher MODULE ARGUMENTS`.

project.yml quotes paths because they may contain spaces. On Windows, weasel splits commands
with `shlex.split(posix=False)`, which leaves the quotes in the arguments.
"""

import runpy
import sys

if __name__ == "__main__":
    sys.argv = [
        argument[1:-1] if argument[:1] == argument[-1:] == '"' else argument
        for argument in sys.argv[1:]
    ]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
