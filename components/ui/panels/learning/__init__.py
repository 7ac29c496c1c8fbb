"""How adaptive units learn."""
