"""From a repository to an environment in which it runs. uv resolves and installs; nothing of the repository is run."""
