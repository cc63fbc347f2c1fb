# Run with: promtool test rules rules_test.yaml
# Each case checks the whole set of firing alerts, so it also shows that all the others stay quiet.
rule_files: [rules.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy service, with callers' mistakes, slow queries, 4xx answers and short waits
    interval: 1m
    input_series:
      - &up {series: 'up{job="scalepad-mcp", instance="a"}', values: 1+0x120}
      - &succeeding {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="none"}', values: 0+100x120}
      - {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="caller"}', values: 0+300x120}
      - {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="scalepad"}', values: 0+1x120}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="core", via="direct", le="5"}', values: 0+99x120}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="core", via="direct", le="30"}', values: 0+100x120}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="core", via="direct", le="+Inf"}', values: 0+100x120}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="none", via="direct", le="5"}', values: 0+0x120}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="none", via="direct", le="30"}', values: 0+100x120}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="none", via="direct", le="+Inf"}', values: 0+100x120}
      - &answering {series: 'http_client_request_duration_seconds_count{job="scalepad-mcp", domain="core"}', values: 0+100x120}
      - {series: 'http_client_request_duration_seconds_count{job="scalepad-mcp", domain="core", error_type="404"}', values: 0+100x120}
      - {series: 'http_client_request_duration_seconds_count{job="scalepad-mcp", domain="core", error_type="Cancelled"}', values: 0+100x120}
      - {series: 'http_client_request_duration_seconds_count{job="scalepad-mcp", domain="core", error_type="503"}', values: 0+10x120}
      - {series: 'scalepad_rate_limit_wait_seconds_sum{job="scalepad-mcp"}', values: 0+20x120}
      - &sharing {series: 'scalepad_rate_limit_store_up{job="scalepad-mcp", instance="a"}', values: 1+0x120}
      - {series: 'mcp_server_gate_refusals_total{job="scalepad-mcp", reason="bad_signature"}', values: 0+2x120}
      - {series: 'mcp_server_gate_refusals_total{job="scalepad-mcp", reason="unknown_path"}', values: 0+500x120}
      - {series: 'mcp_server_insecure_dev{job="scalepad-mcp", instance="a"}', values: 0+0x120}
      - {series: 'up{job="another", instance="x"}', values: 0+0x120}
    promql_expr_test:
      - &never_fires {expr: 'max_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: []}

  - name: brief trouble passes without an alert
    interval: 1m
    input_series:
      - *up
      - *sharing
      - *succeeding
      - {series: 'up{job="scalepad-mcp", instance="b"}', values: 1+0x20 0 0 1+0x40}
      - {series: 'scalepad_rate_limit_store_up{job="scalepad-mcp", instance="b"}', values: 1+0x20 0 0 1+0x40}
      - {series: 'scalepad_rate_limit_wait_seconds_sum{job="scalepad-mcp"}', values: 0+0x20 900+0x40}
      - {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="server"}', values: 0+0x50 200+0x10}
    promql_expr_test: [*never_fires]

  - name: one failure on a quiet night
    interval: 1m
    input_series:
      - *up
      - {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="none"}', values: 0+0x60}
      - {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="server"}', values: 0+0x20 1+0x40}
    promql_expr_test: [*never_fires]

  - name: half the calls fail for ten minutes, and the page ends with the short window
    interval: 1m
    input_series:
      - *up
      - *succeeding
      - {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="server"}', values: 0+100x10 1000+0x60}
    promql_expr_test:
      - expr: &firing count by (alertname, severity, instance, domain) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{labels: '{alertname="ScalePadMCPErrorBudgetFastBurn", severity="critical"}', value: 1}]
      - {expr: *firing, eval_time: 16m, exp_samples: [{labels: '{alertname="ScalePadMCPErrorBudgetSlowBurn", severity="warning"}', value: 1}]}
      - {expr: *firing, eval_time: 45m, exp_samples: []}

  - name: ScalePad fails one call in eleven
    interval: 1m
    input_series:
      - *up
      - *succeeding
      - {series: 'mcp_server_calls_total{job="scalepad-mcp", blame="scalepad"}', values: 0+10x120}
    promql_expr_test:
      - {expr: *firing, eval_time: 1h, exp_samples: [{labels: '{alertname="ScalePadMCPErrorBudgetSlowBurn", severity="warning"}', value: 1}]}

  - name: one single call in five is slow
    interval: 1m
    input_series:
      - *up
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="core", via="direct", le="5"}', values: 0+80x20}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="core", via="direct", le="30"}', values: 0+100x20}
      - {series: 'mcp_server_operation_duration_seconds_bucket{job="scalepad-mcp", domain="core", via="direct", le="+Inf"}', values: 0+100x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="ScalePadMCPSlowCalls", severity="warning"}', value: 1}]}

  - name: two products fail, by status and by timeout, and the third is well
    interval: 1m
    input_series:
      - *up
      - *answering
      - {series: 'http_client_request_duration_seconds_count{job="scalepad-mcp", domain="quoter", error_type="502"}', values: 0+5x20}
      - {series: 'http_client_request_duration_seconds_count{job="scalepad-mcp", domain="controlmap", error_type="Timeout"}', values: 0+5x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="ScalePadMCPUpstreamFailing", severity="warning", domain="quoter"}', value: 1}
          - {labels: '{alertname="ScalePadMCPUpstreamFailing", severity="warning", domain="controlmap"}', value: 1}

  - name: three requests are always waiting
    interval: 1m
    input_series:
      - *up
      - {series: 'scalepad_rate_limit_wait_seconds_sum{job="scalepad-mcp"}', values: 0+180x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 20m, exp_samples: [{labels: '{alertname="ScalePadMCPRateLimitSaturated", severity="warning"}', value: 1}]}

  - name: one replica loses the store, then both, then it is back
    interval: 1m
    input_series:
      - *up
      - {series: 'scalepad_rate_limit_store_up{job="scalepad-mcp", instance="a"}', values: 1+0x10 0+0x10 1+0x10}
      - {series: 'scalepad_rate_limit_store_up{job="scalepad-mcp", instance="b"}', values: 0+0x21 1+0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="ScalePadMCPReplicaLostLimitStore", severity="warning", instance="b"}', value: 1}]}
      - {expr: *firing, eval_time: 18m, exp_samples: [{labels: '{alertname="ScalePadMCPLimitStoreUnreachable", severity="critical"}', value: 1}]}
      - {expr: *firing, eval_time: 25m, exp_samples: []}

  - name: wrong and stale signatures add up
    interval: 1m
    input_series:
      - *up
      - {series: 'mcp_server_gate_refusals_total{job="scalepad-mcp", reason="bad_signature"}', values: 0+5x20}
      - {series: 'mcp_server_gate_refusals_total{job="scalepad-mcp", reason="stale_signature"}', values: 0+5x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: [{labels: '{alertname="ScalePadMCPBadSignatures", severity="warning"}', value: 1}]}

  - name: insecure dev is left on
    interval: 1m
    input_series:
      - *up
      - {series: 'mcp_server_insecure_dev{job="scalepad-mcp", instance="a"}', values: 1+0x10}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m, exp_samples: [{labels: '{alertname="ScalePadMCPInsecureDev", severity="critical", instance="a"}', value: 1}]}

  - name: one replica goes down, then both, then they leave service discovery
    interval: 1m
    input_series:
      - {series: 'up{job="scalepad-mcp", instance="a"}', values: 1+0x10 0+0x10 stale}
      - {series: 'up{job="scalepad-mcp", instance="b"}', values: 0+0x21 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 8m, exp_samples: [{labels: '{alertname="ScalePadMCPReplicaDown", severity="warning", instance="b"}', value: 1}]}
      - {expr: *firing, eval_time: 18m, exp_samples: &no_replica [{labels: '{alertname="ScalePadMCPNoReplicaUp", severity="critical"}', value: 1}]}
      - {expr: *firing, eval_time: 30m, exp_samples: *no_replica}
