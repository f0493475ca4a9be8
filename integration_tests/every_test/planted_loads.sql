-- PLANTED: Friday's schedule lacks two hours, and Saturday's lacks one airline.
select *
from {{ ref("flights") }}
where
    not (local_day = '2013-02-08' and hour(scheduled_at - interval 5 hours) in (13, 14))
    and not (local_day = '2013-02-09' and carrier = 'B6')
