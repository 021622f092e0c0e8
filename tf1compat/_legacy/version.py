"""The release that the view reports, because old scripts branch on it."""

VERSION = "1.15.5"
GIT_VERSION = "v1.15.5"
