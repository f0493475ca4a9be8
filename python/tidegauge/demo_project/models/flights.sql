-- Every flight scheduled before the clock's day, numbered in order.
select row_number() over (order by scheduled_at, carrier, flight) as flight_id, *
from {{ source("bts", "schedule") }}
where local_day < cast(left('{{ var("tidegauge_as_of") }}', 10) as date)
