"""The ``api`` directive: a summary table of some names in a module, and then their docstrings."""

import inspect
from importlib import import_module

from sphinx.util.docutils import SphinxDirective


class Api(SphinxDirective):
    required_arguments = 1
    has_content = True

    def run(self):
        module, names = self.arguments[0], " ".join(self.content).split()
        lines = [f".. currentmodule:: {module}", ""]
        if len(names) > 3:
            lines += [".. autosummary::", "   :signatures: none", ""]
            lines += [f"   {name}" for name in names]
        for name in names:
            lines += ["", *directive_for(module, name)]
        return self.parse_text_to_nodes("\n".join(lines))


def directive_for(module, name):
    value = getattr(import_module(module), name)
    if not inspect.isclass(value):
        return [f".. auto{'function' if callable(value) else 'data'}:: {name}"]
    if issubclass(value, Exception):
        return [f".. autoexception:: {name}", "   :show-inheritance:"]
    if module == "belieflib.torch":  # PyTorch documents what a module inherits
        return [f".. autoclass:: {name}", "   :members:"]
    # Users never construct a result, so its constructor is left out.
    is_result = not module.endswith(("belieflib", ".sklearn")) or name == "Estimate"
    lines = [f".. autoclass:: {name}{'()' if is_result else ''}"]
    lines += ["   :members:", "   :inherited-members:"]
    return lines if "Attributes:" in value.__doc__ else [*lines, "   :undoc-members:"]


def skip_foreign(app, what, name, member, skip, options):
    """Python and scikit-learn document the methods that come from them."""
    member = getattr(member, "fget", member)
    if callable(member) and not (getattr(member, "__module__", "") or "").startswith("belieflib"):
        return True
    return None


def drop_stock_text(app, what, name, value, options, lines):
    if lines and lines[0].startswith("Alias for field number"):
        lines.clear()


def setup(app):
    app.add_directive("api", Api)
    app.connect("autodoc-skip-member", skip_foreign)
    app.connect("autodoc-process-docstring", drop_stock_text)
    return {"parallel_read_safe": True}
