name: tidegauge
version: "0.4.0"
config-version: 2
require-dbt-version: [">=1.10.8", "<3.0.0"]

# All but macros/command, which only the tidegauge command needs. dbt offers each macro that it
# finds to every node of a project, and that takes time.
macro-paths:
  - macros/entry
  - macros/decisions
  - macros/checks
  - macros/explain
  - macros/judge
  - macros/measure
  - macros/store
  - macros/arguments
  - macros/time
  - macros/sql
  - macros/engines
  - macros/host
  - macros/records
  - macros/numbers

on-run-start:
  - "{{ tidegauge._on_run_start() }}"
on-run-end:
  - "{{ tidegauge._on_run_end(results) if results is defined }}"

models:
  tidegauge:
    +materialized: ephemeral
