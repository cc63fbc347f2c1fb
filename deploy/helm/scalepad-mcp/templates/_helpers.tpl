{{- define "scalepad-mcp.name" -}}
{{- if contains .Chart.Name .Release.Name -}}
{{ .Release.Name }}
{{- else -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end -}}
{{- end }}

{{- define "scalepad-mcp.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "scalepad-mcp.labels" -}}
{{ include "scalepad-mcp.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "scalepad-mcp.metadata" -}}
name: {{ include "scalepad-mcp.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "scalepad-mcp.labels" . | nindent 2 }}
{{- end }}

{{- define "scalepad-mcp.image" -}}
{{- with .Values.image -}}
{{ .repository }}{{ if .digest }}@{{ .digest }}{{ else }}:{{ .tag | default $.Chart.AppVersion }}{{ end }}
{{- end -}}
{{- end }}

{{/* The refusals that compare one value with another, which values.schema.json cannot do or cannot explain. */}}
{{- define "scalepad-mcp.check" -}}
{{- $needed := add .Values.server.drainDelaySeconds .Values.server.callTimeoutSeconds 10 -}}
{{- if lt (int .Values.terminationGracePeriodSeconds) $needed -}}
{{- fail (printf "terminationGracePeriodSeconds must be at least %d (server.drainDelaySeconds + server.callTimeoutSeconds + 10), or a restart kills calls in flight" $needed) -}}
{{- end -}}
{{- $most := ternary .Values.autoscaling.maxReplicas .Values.replicaCount .Values.autoscaling.enabled | int -}}
{{- if and (gt $most 1) (not .Values.rateLimit.across) -}}
{{- fail (printf "%d replicas would each use a key's whole allowance at ScalePad: set rateLimit.across=redis and put MCP_REDIS_URL in the Secret, or accept that with rateLimit.across=nothing" $most) -}}
{{- end -}}
{{- end }}
