apiVersion: v2
name: scalepad-mcp
description: A read-only MCP server for ScalePad, over HTTP
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
