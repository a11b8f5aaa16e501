# Example alert rules for Prometheus. Scrape /metrics, with the access key as a bearer token if
# there is one.
groups:
  - name: seqgpt
    rules:
      - alert: SeqGPTSlow
        expr: histogram_quantile(0.95, sum by (instance, le) (rate(seqgpt_request_seconds_bucket{stage="total"}[5m]))) > 5
        for: 5m
        annotations:
          summary: P95 is over 5 s. The Diagnostics tab or `seqgpt doctor` says why.
      - alert: SeqGPTNotReady
        expr: seqgpt_ready == 0 or absent(seqgpt_ready)
        for: 3m
        annotations:
          summary: The model is down, stuck or still loading.
      - alert: SeqGPTRefusing
        expr: sum by (instance) (rate(seqgpt_requests_total{outcome="queue_full"}[5m])) > 0.1
        for: 5m
        annotations:
          summary: The queue is full, and callers get 429.
      - alert: SeqGPTFinding
        expr: seqgpt_finding{cause!~"healthy|network"} == 1
        for: 10m
        annotations:
          summary: "Diagnostics has found {{ $labels.cause }} for ten minutes."
      - alert: SeqGPTReadingsStale
        expr: seqgpt_sample_age_seconds > 30
        for: 2m
        annotations:
          summary: The sampler has stopped. Restart the web process.
