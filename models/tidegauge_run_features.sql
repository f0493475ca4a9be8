{# A project-wide +materialized overrides ours. The alias then keeps this off the store's view. #}
{{ config(alias="tidegauge_run_features_copy") }} {{ tidegauge._view_model("run_features") }}
