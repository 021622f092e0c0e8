"""Adapters to the private names that contrib builds on."""
