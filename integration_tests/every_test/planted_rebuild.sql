-- PLANTED: on Sunday a bad join doubles every row that the table ever had.
select flights.*
from {{ ref("flights") }} as flights
cross join range({{ 2 if var("tidegauge_as_of") >= "2013-02-10" else 1 }})
