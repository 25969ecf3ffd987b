"""The pages are doctests. The code that builds them is not, and needs the ``docs`` extra."""

from importlib.util import find_spec

collect_ignore = ["conf.py", "_build", "_ext"]
if not find_spec("torch"):
    collect_ignore += ["layers.md", "tensors.md"]
