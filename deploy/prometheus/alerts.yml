# Each alert's remedy is in docs/operations.md, under its name.
groups:
  - name: hopline-processes
    rules:
      - alert: HoplineDown
        expr: up{job="hopline"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: HoplineOutOfFiles
        expr: process_open_fds{job="hopline"} / process_max_fds{job="hopline"} > 0.9
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is near its limit of open files."}
      - alert: HoplineCertificateExpiring
        expr: min by (host) (hopline_certificate_expiry_timestamp_seconds > 0) - time() < 10 * 86400
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "The certificate of {{ $labels.host }} has less than ten days left."}
      - alert: HoplineCertificateMissing
        expr: min by (host) (hopline_certificate_expiry_timestamp_seconds) == 0
        for: 30m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.host }} has no certificate."}

  - name: hopline-links
    rules:
      - alert: HoplineRedirectsFailing
        expr: |
          sum by (instance) (rate(hopline_redirect_requests_total{status="503"}[5m]))
            / sum by (instance) (rate(hopline_redirect_requests_total[5m])) > 0.01
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} answers over 1% of visitors with 503."}
      - alert: HoplineRedirectsSlow
        expr: histogram_quantile(0.99, sum by (instance, le) (rate(hopline_redirect_duration_seconds_bucket[5m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} takes over 100 ms for 1% of redirects."}
      - alert: HoplineLinksStale
        expr: hopline_changelog_staleness_seconds > 10
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot follow the edits of a shard."}
      - alert: HoplineDatabaseWentBack
        expr: max by (server) (hopline_database_went_back) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.server }} has gone back in time, and its writes and clicks are held. Run 'hopline recover'."}
      - alert: HoplineReplicaPassedOver
        expr: max by (server) (hopline_replica_passed_over) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The replica of {{ $labels.server }} is silent or behind."}
      - alert: HoplineAPIFailing
        expr: |
          sum by (instance) (rate(hopline_api_requests_total{status=~"5..", status!="501"}[5m]))
            / sum by (instance) (rate(hopline_api_requests_total[5m])) > 0.05
          or
          sum by (instance) (rate(hopline_rpc_requests_total{status=~"5.."}[5m]))
            / sum by (instance) (rate(hopline_rpc_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} fails over 5% of REST or RPC calls."}
      - alert: HoplineRedisFailing
        expr: rate(hopline_redis_failures_total[2m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is working without Redis."}
      - alert: HoplineCodesColliding
        expr: sum(rate(hopline_code_collisions_total[15m])) / sum(rate(hopline_links_created_total[15m])) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "Many proposed codes are already taken."}

  - name: hopline-clicks
    rules:
      - alert: HoplineClicksDropped
        expr: increase(hopline_spool_dropped_total[10m]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} is dropping clicks ({{ $labels.reason }})."}
      - alert: HoplineSpoolFilling
        expr: hopline_spool_used_bytes / hopline_spool_limit_bytes > 0.5
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The spool of {{ $labels.instance }} is over half full."}
      # Damage is found at a start, before the first scrape, so a new series counts too.
      - alert: HoplineSpoolDamaged
        expr: |
          increase(hopline_spool_sync_failures_total[1h]) > 0
          or increase(hopline_spool_damaged_bytes_total[1h]) > 0
          or (hopline_spool_damaged_bytes_total > 0 and time() - process_start_time_seconds < 3600)
        labels: {severity: warning}
        annotations: {summary: "The spool of {{ $labels.instance }} is damaged or cannot be synced."}
      - alert: HoplineShipperStalled
        expr: hopline_shipper_stalled_seconds > 120
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} cannot ship its clicks."}
      - alert: HoplineConsumerBehind
        expr: hopline_consumer_lag_seconds > 300
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is over five minutes behind the clicks."}
      - alert: HoplineNobodyConsuming
        expr: |
          sum(hopline_consumer_partitions) == 0
          or (absent(hopline_analytics_stored_total) and on () count(hopline_spool_limit_bytes))
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "No analytics process is reading clicks."}
      - alert: HoplineClicksMissing
        expr: increase(hopline_click_gaps_total[1h]) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} found a gap in the clicks."}
      - alert: HoplineTopicUnderReplicated
        expr: max(hopline_kafka_missing_replicas) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The click topic has too few replicas, so losing one broker can lose clicks."}
      - alert: HoplineEventsBehind
        expr: max by (to) (hopline_event_lag_seconds) > 900
        labels: {severity: warning}
        annotations: {summary: "Events for a {{ $labels.to }} receiver have waited over 15 minutes."}
      - alert: HoplineEventsMissed
        expr: time() - max by (to) (hopline_event_last_gap_timestamp_seconds > 0) < 3600
        labels: {severity: warning}
        annotations: {summary: "A {{ $labels.to }} receiver may have missed events."}
      - alert: HoplineDeadLetters
        expr: increase(hopline_consumer_dead_letters_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} set aside a message that it cannot decode."}
