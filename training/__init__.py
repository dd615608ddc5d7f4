"""Training the two small networks of aemvc.imaging on simulated old and sick heads."""
