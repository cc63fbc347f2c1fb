global:
  scrape_interval: 5s
  evaluation_interval: 5s

# Relative to this file, in the repository and in the container alike.
rule_files:
  - ../prometheus/rules.yaml

scrape_configs:
  - job_name: scalepad-mcp
    static_configs:
      - targets: ["127.0.0.1:9464"]
