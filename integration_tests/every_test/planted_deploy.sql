-- PLANTED: on Sunday a deploy turns every delay that the table ever had from minutes into seconds.
select scheduled_at, dep_delay * {{ 60 if var("tidegauge_as_of") >= "2013-02-10" else 1 }} as dep_delay
from {{ ref("flights") }}
