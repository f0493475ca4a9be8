{{ tidegauge._view_model("run_features") }}
