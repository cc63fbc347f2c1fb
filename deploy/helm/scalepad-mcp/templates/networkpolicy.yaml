{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "scalepad-mcp.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "scalepad-mcp.selector" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from:
        {{- toYaml .Values.networkPolicy.clients | nindent 8 }}
      ports:
        - port: http
    - from:
        {{- toYaml .Values.networkPolicy.scrapers | nindent 8 }}
      ports:
        - port: metrics
  # By port alone: a NetworkPolicy cannot name a host.
  egress:
    - ports:
        - port: 53
          protocol: UDP
        - port: 53
        {{- range .Values.networkPolicy.egressPorts }}
        - port: {{ . }}
        {{- end }}
{{- end }}
