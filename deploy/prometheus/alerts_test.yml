# promtool test rules alerts_test.yml
# Each case has an instance that should fire, and most have one that comes near and should not.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="hopline", instance="bad"}', values: 0x40}
      - {series: 'up{job="hopline", instance="good"}', values: 1x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineDown
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, job: hopline}
            exp_annotations: {summary: "bad does not answer."}

  - interval: 1m
    input_series:
      - {series: 'process_open_fds{job="hopline", instance="bad"}', values: 950x40}
      - {series: 'process_open_fds{job="hopline", instance="good"}', values: 850x40}
      - {series: 'process_max_fds{job="hopline", instance="bad"}', values: 1000x40}
      - {series: 'process_max_fds{job="hopline", instance="good"}', values: 1000x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineOutOfFiles
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad, job: hopline}
            exp_annotations: {summary: "bad is near its limit of open files."}

  - interval: 1m
    input_series:
      - {series: 'hopline_redirect_requests_total{instance="bad", status="503"}', values: 0+20x40}
      - {series: 'hopline_redirect_requests_total{instance="good", status="503"}', values: 0+5x40}
      - {series: 'hopline_redirect_requests_total{instance="bad", status="302"}', values: 0+1000x40}
      - {series: 'hopline_redirect_requests_total{instance="good", status="302"}', values: 0+1000x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineRedirectsFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "bad answers over 1% of visitors with 503."}

  - interval: 1m
    input_series:
      - {series: 'hopline_redirect_duration_seconds_bucket{instance="bad", le="0.1"}', values: 0+900x40}
      - {series: 'hopline_redirect_duration_seconds_bucket{instance="good", le="0.1"}', values: 0+999x40}
      - {series: 'hopline_redirect_duration_seconds_bucket{instance="bad", le="0.5"}', values: 0+1000x40}
      - {series: 'hopline_redirect_duration_seconds_bucket{instance="good", le="0.5"}', values: 0+1000x40}
      - {series: 'hopline_redirect_duration_seconds_bucket{instance="bad", le="+Inf"}', values: 0+1000x40}
      - {series: 'hopline_redirect_duration_seconds_bucket{instance="good", le="+Inf"}', values: 0+1000x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineRedirectsSlow
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "bad takes over 100 ms for 1% of redirects."}

  - interval: 1m
    input_series:
      - {series: 'hopline_changelog_staleness_seconds{instance="bad"}', values: 0+60x40}
      - {series: 'hopline_changelog_staleness_seconds{instance="good"}', values: 0.2x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineLinksStale
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "bad cannot follow the edits of a shard."}

  - interval: 1m
    input_series:
      - {series: 'hopline_api_requests_total{instance="bad", status="500"}', values: 0+10x40}
      - {series: 'hopline_api_requests_total{instance="good", status="500"}', values: 0+1x40}
      - {series: 'hopline_api_requests_total{instance="bad", status="422"}', values: 0+100x40}
      - {series: 'hopline_api_requests_total{instance="good", status="422"}', values: 0+100x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineAPIFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "bad fails over 5% of REST or RPC calls."}

  - interval: 1m
    input_series:
      - {series: 'hopline_rpc_requests_total{instance="bad", status="503"}', values: 0+10x40}
      - {series: 'hopline_rpc_requests_total{instance="good", status="503"}', values: 0+1x40}
      - {series: 'hopline_rpc_requests_total{instance="bad", status="200"}', values: 0+100x40}
      - {series: 'hopline_rpc_requests_total{instance="good", status="200"}', values: 0+100x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineAPIFailing
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "bad fails over 5% of REST or RPC calls."}

  - interval: 1m
    input_series:
      - {series: 'hopline_redis_failures_total{instance="bad"}', values: 0+5x40}
      - {series: 'hopline_redis_failures_total{instance="good"}', values: 0x30 5x9}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineRedisFailing
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "bad is working without Redis."}

  - interval: 1m
    input_series:
      - {series: 'hopline_code_collisions_total{instance="bad"}', values: 0+80x40}
      - {series: 'hopline_links_created_total{instance="bad"}', values: 0+100x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineCodesColliding
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Many proposed codes are already taken."}

  - interval: 1m
    input_series:
      - {series: 'hopline_spool_dropped_total{instance="bad", reason="full"}', values: 0x35 1x4}
      - {series: 'hopline_spool_dropped_total{instance="good", reason="full"}', values: 0x5 9x34}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineClicksDropped
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad, reason: full}
            exp_annotations: {summary: "bad is dropping clicks (full)."}

  - interval: 1m
    input_series:
      - {series: 'hopline_spool_used_bytes{instance="bad"}', values: 600x40}
      - {series: 'hopline_spool_used_bytes{instance="good"}', values: 250x40}
      - {series: 'hopline_spool_limit_bytes{instance="bad"}', values: 1000x40}
      - {series: 'hopline_spool_limit_bytes{instance="good"}', values: 1000x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineSpoolFilling
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "The spool of bad is over half full."}

  - interval: 1m
    input_series:
      - {series: 'hopline_spool_damaged_bytes_total{instance="bad"}', values: 90x40}
      - {series: 'hopline_spool_damaged_bytes_total{instance="good"}', values: 90x40}
      - {series: 'process_start_time_seconds{instance="bad"}', values: 0x40}
      - {series: 'process_start_time_seconds{instance="good"}', values: -9000x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineSpoolDamaged
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "The spool of bad is damaged or cannot be synced."}

  - interval: 1m
    input_series:
      - {series: 'hopline_spool_sync_failures_total{instance="bad"}', values: 0+1x40}
      - {series: 'hopline_spool_sync_failures_total{instance="good"}', values: 0x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineSpoolDamaged
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "The spool of bad is damaged or cannot be synced."}

  - interval: 1m
    input_series:
      - {series: 'hopline_shipper_stalled_seconds{instance="bad"}', values: 0+60x40}
      - {series: 'hopline_shipper_stalled_seconds{instance="good"}', values: 1x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineShipperStalled
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "bad cannot ship its clicks."}

  - interval: 1m
    input_series:
      - {series: 'hopline_consumer_lag_seconds{instance="bad"}', values: 0+60x40}
      - {series: 'hopline_consumer_lag_seconds{instance="good"}', values: 30x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineConsumerBehind
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "bad is over five minutes behind the clicks."}

  - interval: 1m
    input_series:
      - {series: 'hopline_consumer_partitions{instance="bad"}', values: 8x10 0x29}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineNobodyConsuming
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No analytics process is reading clicks."}

  - interval: 1m
    input_series:
      - {series: 'hopline_spool_limit_bytes{instance="bad"}', values: 1000x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineNobodyConsuming
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "No analytics process is reading clicks."}

  - interval: 1m
    input_series:
      - {series: 'hopline_click_gaps_total{instance="bad"}', values: 0x20 1x19}
      - {series: 'hopline_click_gaps_total{instance="good"}', values: 0x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineClicksMissing
        exp_alerts:
          - exp_labels: {severity: critical, instance: bad}
            exp_annotations: {summary: "bad found a gap in the clicks."}

  - interval: 1m
    input_series:
      - {series: 'hopline_consumer_dead_letters_total{instance="bad"}', values: 0x20 1x19}
      - {series: 'hopline_consumer_dead_letters_total{instance="good"}', values: 0x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, instance: bad}
            exp_annotations: {summary: "bad set aside a message that it cannot decode."}

  - interval: 1m
    input_series:
      - {series: 'hopline_database_went_back{instance="a", server="bad"}', values: 0x39 1}
      - {series: 'hopline_database_went_back{instance="b", server="bad"}', values: 0x39 1}
      - {series: 'hopline_database_went_back{instance="a", server="good"}', values: 0x40}
      - {series: 'hopline_replica_passed_over{instance="a", server="bad"}', values: 1x40}
      - {series: 'hopline_replica_passed_over{instance="a", server="good"}', values: 0x35 1x4}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineDatabaseWentBack
        exp_alerts:
          - exp_labels: {severity: critical, server: bad}
            exp_annotations: {summary: "bad has gone back in time, and its writes and clicks are held. Run 'hopline recover'."}
      - eval_time: 40m
        alertname: HoplineReplicaPassedOver
        exp_alerts:
          - exp_labels: {severity: warning, server: bad}
            exp_annotations: {summary: "The replica of bad is silent or behind."}

  - interval: 1m
    input_series:
      - {series: 'hopline_kafka_missing_replicas{instance="a"}', values: 0x20 2x20}
      - {series: 'hopline_kafka_missing_replicas{instance="b"}', values: 0x20 2x20}
    alert_rule_test:
      - {eval_time: 25m, alertname: HoplineTopicUnderReplicated, exp_alerts: []}
      - eval_time: 40m
        alertname: HoplineTopicUnderReplicated
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "The click topic has too few replicas, so losing one broker can lose clicks."}

  - interval: 1m
    input_series:
      - {series: 'hopline_event_lag_seconds{instance="a", to="webhook"}', values: 0+60x40}
      - {series: 'hopline_event_lag_seconds{instance="a", to="kafka"}', values: 1x40}
      - {series: 'hopline_event_last_gap_timestamp_seconds{instance="a", to="webhook"}', values: 60x70}
      - {series: 'hopline_event_last_gap_timestamp_seconds{instance="a", to="kafka"}', values: 0x70}
    alert_rule_test:
      - eval_time: 10m
        alertname: HoplineEventsMissed
        exp_alerts:
          - exp_labels: {severity: warning, to: webhook}
            exp_annotations: {summary: "A webhook receiver may have missed events."}
      - {eval_time: 65m, alertname: HoplineEventsMissed, exp_alerts: []}
      - {eval_time: 10m, alertname: HoplineEventsBehind, exp_alerts: []}
      - eval_time: 20m
        alertname: HoplineEventsBehind
        exp_alerts:
          - exp_labels: {severity: warning, to: webhook}
            exp_annotations: {summary: "Events for a webhook receiver have waited over 15 minutes."}

  - interval: 1m
    input_series:
      - {series: 'hopline_certificate_expiry_timestamp_seconds{host="good"}', values: 2592000x40}
      - {series: 'hopline_certificate_expiry_timestamp_seconds{host="old"}', values: 777600x40}
      - {series: 'hopline_certificate_expiry_timestamp_seconds{host="none"}', values: 0x40}
    alert_rule_test:
      - eval_time: 40m
        alertname: HoplineCertificateExpiring
        exp_alerts:
          - exp_labels: {severity: warning, host: old}
            exp_annotations: {summary: "The certificate of old has less than ten days left."}
      - eval_time: 40m
        alertname: HoplineCertificateMissing
        exp_alerts:
          - exp_labels: {severity: warning, host: none}
            exp_annotations: {summary: "none has no certificate."}

  # One process on SQLite has no consumer, and needs none.
  - interval: 1m
    input_series:
      - {series: 'hopline_spool_limit_bytes{instance="good"}', values: 1000x40}
      - {series: 'hopline_analytics_stored_total{instance="good"}', values: 0x40}
      - {series: 'hopline_code_collisions_total{instance="good"}', values: 0+1x40}
      - {series: 'hopline_links_created_total{instance="good"}', values: 0+100x40}
    alert_rule_test:
      - {eval_time: 40m, alertname: HoplineNobodyConsuming}
      - {eval_time: 40m, alertname: HoplineCodesColliding}
