-- PLANTED: the real data has no gap, so three flights are dropped here to show one.
select 'LGA-' || lpad(cast(flight_id as varchar), 6, '0') as entry, carrier, dest
from {{ ref("flights") }}
where flight_id not between 10101 and 10103
