"""One module per imaging stage. Nothing here sees a diagnosis."""
