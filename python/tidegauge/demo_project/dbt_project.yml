name: laguardia
profile: laguardia

vars:
  # The clock stands at the morning after the blizzard. Leave this out of a real project.
  tidegauge_as_of: "2013-02-10 06:00:00-05:00"
  tidegauge_timezone: America/New_York

models:
  laguardia:
    +materialized: table
