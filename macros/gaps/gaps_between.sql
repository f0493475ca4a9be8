{# The step `gaps`: the first and last number missing between each pair of `neighbours`.
   Nothing is enumerated, so a gap of any width costs the same.

   `accepted` maps a prefix (none, for plain numbers) to [first, last] ranges that may be
   missing. Each gap is cut to the stretches between them. #}
{% macro _gaps_between(t, accepted) %}
    {% set stretches = [] %}
    {% for prefix, ranges in accepted.items() if ranges %}
        {% set merged = tidegauge._merged(ranges) %}
        {% for before, after in zip([none] + merged, merged + [none]) %}
            {% do stretches.append([prefix, before and before[1] + 1, after and after[0] - 1]) %}
        {% endfor %}
    {% endfor %}
    {{ "all_gaps" if stretches else "gaps" }} as (
        select
            *,
            before_gap + 1 as {{ "gap_from" if stretches else "first_missing" }},
            after_gap - 1 as {{ "gap_to" if stretches else "last_missing" }}
        from neighbours
        where case when after_gap > before_gap then after_gap - 1 > before_gap end
    ),
    {% if stretches %}
        required as (
            {{
                tidegauge._literal_rows(
                    [["for_prefix", t.sql.text], ["low", t.sql.wide], ["high", t.sql.wide]],
                    stretches,
                )
            }}
        ),
        gaps as (
            select *
            from
                (
                    select
                        all_gaps.*,
                        case when low > gap_from then low else gap_from end as first_missing,
                        case when high < gap_to then high else gap_to end as last_missing
                    from all_gaps
                    left join
                        required on {{ "true" if none in accepted else "for_prefix = prefix" }}
                ) cut
            where first_missing <= last_missing
        ),
    {% endif %}
{% endmacro %}
