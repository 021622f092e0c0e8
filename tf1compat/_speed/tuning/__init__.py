"""`run --tune`: `watcher` captures a script's steps, `search` has `worker`s measure them, `cache` keeps the choice."""
