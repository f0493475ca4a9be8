-- PLANTED: each day's flights are reported two days late. That is no fault, and is learnt.
select *
from {{ ref("flights") }}
where local_day < (select max(local_day) - 1 from {{ ref("flights") }})
