"""The inner loops of learning, which run either as plain Python or compiled by numba.

They allocate nothing and use only 64-bit arithmetic that never overflows, so both ways agree.
"""
