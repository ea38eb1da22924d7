"""The public functions: keyword arguments and networkx graphs, over the `Tree` inside."""
