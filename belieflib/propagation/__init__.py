"""Evidence on real inputs, carried through a function to its output."""
