# The two values that have no default.
image:
  repository: scalepad-mcp
existingSecret: credentials
