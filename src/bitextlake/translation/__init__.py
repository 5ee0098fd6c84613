"""The steps that train, evaluate and compare translation systems."""
