"""The constants of the compiled code. Fractions and factors were tuned on `benchmarks.adaptive`."""

# Memory layout
LANES = 4  # floats that are added or multiplied at once
BLOCK = 392  # rows that are processed at once; matrix rows of this length fall in different cache sets
TABLE_TERMS = 8  # a shape is tabulated as polynomials of degree 7,
CELL_BITS = 5  # on 2⁵ cells for each doubling of 1 + |z|, which gives a Gaussian to rounding
MAX_TABULATED_Z = 2.0**30

# Linear algebra. Each is a fraction of a column's squared norm.
MIN_CHOLESKY_PIVOT = 2e-15  # keeps equal columns solvable
MIN_QR_PIVOT = 1e-30
REDUNDANCY_FACTOR = 100.0  # a derivative within this many minimum pivots of the design's span is noise

# Steps
MAX_STEP = 1.5  # of a unit, in widths; no shape is near its tangent beyond that
MAX_WIDENING = 3.3  # of a unit in one step
MAX_ACCELERATION = 2.0  # squared length of a geodesic correction, over that of its step
MAX_WIDTH = 200.0  # a unit this wide is a straight line to four digits
IRLS_SHRINKAGE = 0.5  # the factor on an IRLS step after it failed

# Weight decay by the evidence
DECAY_UPDATE_INTERVAL = 4  # steps
MAX_DECAY_INCREASE = 10.0

# Overshooting the data by s standard deviations of y multiplies a score by (1 + OVERSHOOT_PENALTY s²)³.
OVERSHOOT_PENALTY = 0.1

# The local search over units
NEGLIGIBLE_LOSS = 1e-12  # the search ends below this, where the normal equations cannot tell minima apart
SAME_MINIMUM = 0.03  # scores that differ by less than this fraction count as one minimum
GROWN_START_COUNT = 2  # descents with which a search begins, if it adds a unit to a given layout,
RANDOM_START_COUNT = 5  # and if it has no layout
RANDOM_START_LOSS = 1e-4  # the expected loss that sets the first ridge of a random layout
DRAW_COUNT = 16  # random units that compete for each insertion; scoring them costs about three steps
RESIDUAL_DRAW_FRACTION = 0.7  # of them is drawn where the residual, or its periodogram, is large
UNIT_DRAW_FRACTION = 0.15  # is centred on an existing unit, since a peak needs bumps of many widths
DRAWN_WIDTH_RANGE = (0.3, 0.6)  # from this many gaps to this fraction of all rows
TOURNAMENT_SIZE = 3  # random units, of which the least important is replaced
SCORING_DAMPING = 0.01  # when estimating what the existing units could gain by moving
RANDOM_WIDTH_RANGE = (0.15, 1.3)  # of a random layout's units, in their distances from each other
RANDOM_CENTRE_JITTER = 0.65  # in the same measure
MAX_FLIPPED_UNITS = 10  # whose signs are tried in every combination
