"""What is on screen: the Spec in the link, and the scene that is computed from it."""
