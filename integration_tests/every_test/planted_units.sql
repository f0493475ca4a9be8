-- PLANTED: Saturday's rows lose their destination, and on Sunday a column is renamed.
select
    scheduled_at,
    carrier,
    case when local_day <> '2013-02-09' then dest end as dest,
    flight as {{ "flight_no" if var("tidegauge_as_of") >= "2013-02-10" else "flight" }}
from {{ ref("flights") }}
