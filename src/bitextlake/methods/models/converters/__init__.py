"""From a checkpoint to a folder for CTranslate2. Each converter returns the settings for the folder's manifest."""
