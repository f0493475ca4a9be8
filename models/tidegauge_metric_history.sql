{# A project-wide +materialized overrides ours. The alias then keeps this off the store's view. #}
{{ config(alias="tidegauge_metric_history_copy") }} {{ tidegauge._view_model("metric_history") }}
