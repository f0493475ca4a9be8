sources:
  - name: bts
    schema: main
    tables:
      - name: schedule

models:
  - name: departures
    data_tests:
      # No threshold is set: the baseline and its bounds are learnt from the table.
      - tidegauge.volume:
          name: departures_volume
          arguments: {timestamp_column: scheduled_at, holidays: US, judge_last: 2}
      - tidegauge.freshness:
          name: departures_freshness
          arguments: {timestamp_column: scheduled_at, group_by: carrier, warn_after: 2 days}
          config: {where: "carrier <> 'OO'"}  # SkyWest flew only once
    columns:
      - name: scheduled_at
        data_tests:
          - tidegauge.has_no_time_gaps:
              name: departures_every_day
              arguments: {trailing: true, group_by: dest}
              config: {where: "dest in ('ATL', 'DCA', 'DFW', 'MIA', 'ORD')"}

  - name: last_day
    data_tests:
      - tidegauge.run_anomaly:
          name: last_day_runs
          arguments: {rejected: dep_delay is null}
      - tidegauge.metrics:
          name: last_day_metrics
          arguments:
            checks:
              - {metric: size, min: 1, anomaly: {relative: 0.5}}
              - {metric: completeness, column: dep_delay, min: 0.9, level: warn}
              - {metric: uniqueness, columns: [carrier, flight, scheduled_at], min: 1}
              - {metric: mean, column: dep_delay}

  - name: log_with_planted_gap
    columns:
      - name: entry
        data_tests:
          - tidegauge.has_no_sequence_gaps:
              name: log_entries_are_complete

  - name: planted_loads
    data_tests:
      - tidegauge.volume:
          name: loads_are_whole
          arguments:
            timestamp_column: scheduled_at
            segments: [carrier, dest]
            holidays: US
            judge_last: 2

  - name: planted_nightly
    data_tests:
      - tidegauge.volume:
          name: last_night_came
          arguments: {timestamp_column: loaded_at, day_ends: "05:00"}
      - tidegauge.freshness:
          name: nights_keep_coming
          arguments: {timestamp_column: loaded_at}

  - name: planted_units
    data_tests:
      - tidegauge.column_anomaly:
          name: values_look_alike
          arguments: {timestamp_column: scheduled_at, columns: [carrier, dest]}
      - tidegauge.schema_changes:
          name: columns_stay

  - name: planted_rebuild
    data_tests:
      - tidegauge.volume:
          name: history_stands
          arguments: {timestamp_column: scheduled_at}

  - name: planted_deploy
    data_tests:
      - tidegauge.column_anomaly:
          name: delays_keep_their_unit
          arguments: {timestamp_column: scheduled_at, exclude_metrics: [null_share]}

  - name: planted_lag
    data_tests:
      - tidegauge.volume:
          name: late_flights_come
          arguments: {timestamp_column: scheduled_at}

  - name: planted_join
    data_tests:
      - tidegauge.reconcile:
          name: no_flight_is_lost
          arguments:
            to: ref('flights')
            timestamp_column: scheduled_at
            key: flight_id
            segments: carrier

  - name: carriers
    data_tests:
      - tidegauge.volume:
          name: carriers_volume
          arguments: {baseline: fitted}
