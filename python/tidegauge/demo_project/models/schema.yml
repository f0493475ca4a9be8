sources:
  - name: bts
    schema: main
    tables:
      - name: schedule

# No test sets a threshold. Each learns what is normal from its table.
models:
  - name: flights
    data_tests:
      - tidegauge.column_anomaly:
          name: flights_columns
          arguments: {timestamp_column: scheduled_at, columns: [carrier, dest, dep_delay]}

  - name: departures
    data_tests:
      - tidegauge.volume:
          name: departures_volume
          arguments: {timestamp_column: scheduled_at}
      - tidegauge.freshness:
          name: departures_freshness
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
