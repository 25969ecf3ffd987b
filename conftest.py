"""Modules that import PyTorch are not searched for doctests where it is not installed."""

from importlib.util import find_spec

collect_ignore = [] if find_spec("torch") else ["belieflib/torch", "belieflib/core/torch_graph.py"]
