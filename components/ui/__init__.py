"""How a scene is drawn: markup, figures, controls and panels."""
