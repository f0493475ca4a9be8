-- PLANTED: each day is loaded at 02:00 the next night, and half of Saturday never came.
select flight_id, local_day + interval 31 hours as loaded_at
from {{ ref("flights") }}
where local_day <> '2013-02-09' or flight_id % 2 = 0
