"""HyFIS, the hybrid neural fuzzy inference system of Kim and Kasabov (1999)."""
