"""sandboxed.py RULES COMMAND...: runs the command in a sandbox, and prints a line of JSON about it."""

import json
import os
import sys

from tf1compat._sandbox import Sandbox

with Sandbox(**json.loads(sys.argv[1])) as sandbox:
    status = sandbox.run(sys.argv[2:], os.environ)
    hidden = sandbox.hidden()
writes = {os.path.relpath(path): [change, kept and os.path.relpath(kept)] for path, change, kept in sandbox.real_writes}
print("\n" + json.dumps({"hidden": hidden, "real_writes": writes, "promise": sandbox.promise}))
sys.exit(status)
