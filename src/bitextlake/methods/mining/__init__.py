"""Finding the sentences that translate each other in two collections of documents."""
