"""What a fitted curve is, and the bases that most curves are made of."""
