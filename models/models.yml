models:
  - name: tidegauge_run_features
    description: >
      One row for each recorded run, with its `run_id`, `pipeline_name` and 11 features. Empty
      until something has been recorded.
  - name: tidegauge_metric_history
    description: >
      One row for each value that a `metrics` test has stored: `measured_at`, `tags`, `node_id`,
      `metric`, `entity`, `instance` and `value`. Empty until something has been recorded.
