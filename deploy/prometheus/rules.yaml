# Alerts for scalepad-mcp, scraped as job="scalepad-mcp". Each is tested in rules_test.yaml.
# Grouping by namespace keeps installations in one cluster apart; elsewhere that label is empty.
groups:
  - name: scalepad-mcp.budget
    # The objective: 99% of calls are failed by neither the server nor ScalePad, over 30 days.
    # The long window shows that the burn matters, the short one that it still goes on,
    # and the count keeps one failure on a quiet night from waking anybody.
    rules:
      - alert: ScalePadMCPErrorBudgetFastBurn
        expr: |
          sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp", blame=~"server|scalepad"}[1h]))
            / sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp"}[1h])) > 14.4 * 0.01
          and
          sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp", blame=~"server|scalepad"}[5m]))
            / sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp"}[5m])) > 14.4 * 0.01
          and
          sum by (job, namespace) (increase(mcp_server_calls_total{job="scalepad-mcp", blame=~"server|scalepad"}[1h])) >= 5
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Calls are failing fast enough to spend a month's error budget in two days.
          runbook: docs/runbook.md#scalepadmcperrorbudgetfastburn

      - alert: ScalePadMCPErrorBudgetSlowBurn
        expr: |
          sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp", blame=~"server|scalepad"}[6h]))
            / sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp"}[6h])) > 6 * 0.01
          and
          sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp", blame=~"server|scalepad"}[30m]))
            / sum by (job, namespace) (rate(mcp_server_calls_total{job="scalepad-mcp"}[30m])) > 6 * 0.01
          and
          sum by (job, namespace) (increase(mcp_server_calls_total{job="scalepad-mcp", blame=~"server|scalepad"}[6h])) >= 10
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Calls are failing fast enough to spend a month's error budget in five days.
          runbook: docs/runbook.md#scalepadmcperrorbudgetslowburn

      # Only tools that make one request count: a query over every device is slow by nature.
      - alert: ScalePadMCPSlowCalls
        expr: |
          histogram_quantile(0.95, sum by (job, namespace, le) (
            rate(mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain!~"none|", via=~"direct|scalepad_read"}[5m])
          )) > 5
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: More than one single call in twenty takes over 5 seconds.
          runbook: docs/runbook.md#scalepadmcpslowcalls

  - name: scalepad-mcp.scalepad
    rules:
      - alert: ScalePadMCPUpstreamFailing
        expr: |
          sum by (job, namespace, domain) (rate(http_client_request_duration_seconds_count{job="scalepad-mcp", error_type=~"5..|UpstreamError|Timeout|OutcomeUnknown"}[5m]))
            / sum by (job, namespace, domain) (rate(http_client_request_duration_seconds_count{job="scalepad-mcp"}[5m])) > 0.2
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: More than a fifth of the requests to ScalePad's {{ $labels.domain }} API fail.
          runbook: docs/runbook.md#scalepadmcpupstreamfailing

      # Seconds waited per second is the average number of waiting requests. Unlike a share
      # of all requests, it does not let many idle tenants hide the one that is starved.
      - alert: ScalePadMCPRateLimitSaturated
        expr: sum by (job, namespace) (rate(scalepad_rate_limit_wait_seconds_sum{job="scalepad-mcp"}[5m])) > 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Requests have been queueing for a key's rate limit for 15 minutes.
          runbook: docs/runbook.md#scalepadmcpratelimitsaturated

      - alert: ScalePadMCPReplicaLostLimitStore
        expr: |
          scalepad_rate_limit_store_up{job="scalepad-mcp"} == 0
          and on (job, namespace) max by (job, namespace) (scalepad_rate_limit_store_up{job="scalepad-mcp"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot reach the shared rate limit store, and keeps to its share of each key."
          runbook: docs/runbook.md#scalepadmcpreplicalostlimitstore

      - alert: ScalePadMCPLimitStoreUnreachable
        expr: max by (job, namespace) (scalepad_rate_limit_store_up{job="scalepad-mcp"}) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica can reach the shared rate limit store, so none can use more than its share of a key's allowance.
          runbook: docs/runbook.md#scalepadmcplimitstoreunreachable

  - name: scalepad-mcp.security
    rules:
      - alert: ScalePadMCPBadSignatures
        expr: sum by (job, namespace) (increase(mcp_server_gate_refusals_total{job="scalepad-mcp", reason=~".+_signature"}[5m])) > 30
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Many requests arrive with a missing, wrong or stale gateway signature.
          runbook: docs/runbook.md#scalepadmcpbadsignatures

      - alert: ScalePadMCPInsecureDev
        expr: mcp_server_insecure_dev{job="scalepad-mcp"} == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} serves HTTP with no signature or token checked."
          runbook: docs/runbook.md#scalepadmcpinsecuredev

  - name: scalepad-mcp.replicas
    rules:
      - alert: ScalePadMCPReplicaDown
        expr: |
          up{job="scalepad-mcp"} == 0
          and on (job, namespace) max by (job, namespace) (up{job="scalepad-mcp"}) == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes. Other replicas do."
          runbook: docs/runbook.md#scalepadmcpreplicadown

      - alert: ScalePadMCPNoReplicaUp
        expr: max by (job, namespace) (up{job="scalepad-mcp"}) == 0 or absent(up{job="scalepad-mcp"})
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No replica answers scrapes.
          runbook: docs/runbook.md#scalepadmcpnoreplicaup
