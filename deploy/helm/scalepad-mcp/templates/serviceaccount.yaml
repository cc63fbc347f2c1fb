apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "scalepad-mcp.metadata" . | nindent 2 }}
automountServiceAccountToken: false
