"""`import belieflib` is light, and gives the public names."""

import subprocess
import sys
from pathlib import Path

import belieflib

LOADED_BY = """
import sys
before = set(sys.modules)
{code}
loaded = {{name.partition(".")[0] for name in set(sys.modules) - before}}
print(*sorted(name for name in loaded - sys.stdlib_module_names if not name.startswith("_")))
"""

EVERYDAY_USE = """
from fractions import Fraction
import belieflib as bl
for half in (0.5, Fraction(1, 2)):
    m = bl.Mass.simple("a", half, ["a", "b"]) & bl.Mass.simple("b", half, ["a", "b"])
    repr(m), str(m.table()), bl.Bel(m).to_dense(), str(bl.compare_transforms(m))
"""


def test_import_and_everyday_use_load_only_numpy_and_bitarray():
    script = LOADED_BY.format(code=EVERYDAY_USE)
    root = Path(belieflib.__file__).parents[1]
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, cwd=root, check=True
    )
    assert set(done.stdout.split()) - {"numpy", "bitarray", "lazy_loader"} == {"belieflib"}


def test_every_public_name_has_a_docstring():
    names = [name for name in belieflib.__all__ if not name.startswith("__")]
    assert names
    assert [name for name in names if not getattr(belieflib, name).__doc__] == []


def test_every_error_is_a_value_error():
    errors = [getattr(belieflib, name) for name in belieflib.__all__ if name.endswith("Error")]
    errors.remove(belieflib.MissingExtraError)  # a missing package is not a bad value
    assert issubclass(belieflib.MissingExtraError, ImportError)
    assert belieflib.TotalConflictError in errors
    assert all(issubclass(error, belieflib.BeliefError) for error in errors)
    assert issubclass(belieflib.BeliefError, ValueError)
    assert issubclass(belieflib.UsageError, TypeError)
