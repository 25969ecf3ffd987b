"""The number types that a mass may have, and how they mix."""
