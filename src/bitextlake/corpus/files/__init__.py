"""The user's files: finding inputs, and writing outputs without harm."""
