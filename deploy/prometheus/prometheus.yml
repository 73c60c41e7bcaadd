# The targets are those of compose.yaml. The alerts and the dashboard need the job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: hopline
    static_configs:
      - targets: ["redirect0:8082", "redirect1:8082", "creator:8082", "analytics:8082", "console:8082"]
