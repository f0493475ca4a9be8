-- The flights that really left.
select * from {{ ref("flights") }} where dep_delay is not null
