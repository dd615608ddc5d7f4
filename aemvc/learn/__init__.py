"""From two feature tables to a diagnosis: the methods, their evaluation and the saved model."""
