{{ tidegauge._view_model("metric_history") }}
