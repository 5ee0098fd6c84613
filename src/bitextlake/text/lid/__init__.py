"""What a language identifier is, and CLD2, by which readers tell the columns of a file apart."""
