select distinct carrier from {{ ref("flights") }}
