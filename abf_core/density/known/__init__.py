"""Known densities, and the MoTBFs closest to them."""
