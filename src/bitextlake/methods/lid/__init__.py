"""Language identification with fastText models, and the choice of an identifier."""
