"""The built-in fixes."""
