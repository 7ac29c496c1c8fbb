"""Recording elementwise numpy code as a list of instructions, which can be differentiated and compiled."""
