"""Human evaluation: blind samples, their labels, and what those say of a corpus."""
