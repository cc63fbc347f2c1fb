apiVersion: 1

providers:
  - name: scalepad-mcp
    folder: scalepad-mcp
    type: file
    options:
      path: /etc/scalepad-mcp/dashboards
