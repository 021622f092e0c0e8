"""A script for the new environment: imports each module that it is given, and notes in a file which ones fail."""

import importlib
import json
import sys
import traceback
from typing import List


def main(report: str, modules: List[str]) -> None:
    with open(report, "w", encoding="utf-8", buffering=1) as file:
        for module in modules:
            print(json.dumps([module, "the interpreter crashed", []]), file=file)
            try:
                imported = importlib.import_module(module)
                if module == "tensorflow":  # beside the wrong NumPy it imports, and then cannot fetch
                    imported.Session().run(imported.ones([2]))
                print(json.dumps([module, "", []]), file=file)
            except (Exception, SystemExit) as error:
                # What follows the top may be a function, or a module that the code only hopes for.
                is_no_module = (
                    isinstance(error, ImportError) and "." in module and f"{module}.".startswith(f"{error.name}.")
                )
                files = [frame.filename for frame in traceback.extract_tb(error.__traceback__)]
                files += [error.filename] if isinstance(error, SyntaxError) and error.filename else []
                said = f"{type(error).__name__}: {error}".strip().partition("\n")[0]
                print(json.dumps([module, "" if is_no_module else said, files]), file=file)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
