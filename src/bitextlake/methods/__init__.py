"""The algorithms, on arrays and DataFrames. None of them sees the lake."""
