-- The latest day's schedule, cancelled flights included.
select *
from {{ ref("flights") }}
where local_day = (select max(local_day) from {{ ref("flights") }})
