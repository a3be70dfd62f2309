"""Features. Each package here holds one cog."""
