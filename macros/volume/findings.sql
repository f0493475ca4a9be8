{% macro _volume_columns(t, rule, grid=none) %}
    {% set columns = [
        ["bucket_start", "date" if grid and grid.whole_days else t.sql.timestamp],
        ["observed", rule.type],
    ] %}
    {% for name in ["expected", "score"] + tidegauge._bound_names()[1:] %}
        {% do columns.append([name, t.sql.float]) %}
    {% endfor %}
    {% do return(columns) %}
{% endmacro %}


{# The step `findings`: each verdict of warn or fail, put in a sentence. #}
{% macro _volume_findings(t, rule, grid=none, column=none, look_back=none) %}
    {% set whole = rule.type == "bigint" %}
    {% set say = t.sql.thousands.format if whole else tidegauge._number_text %}
    {% if grid %}
        {% set when = (
            ("' on '" if grid.name == "day" else "' in '")
            ~ " || "
            ~ tidegauge._bucket_text(t, grid, "wall")
        ) %}
        {% set nothing = "; none in the {0} {1}s before either. The table is empty or stale, or {2} is NULL or in the future.".format(
            look_back, "day" if grid.name == "hour" else grid.name, column.name
        ) %}
    {% else %} {% set when, nothing = "''", "; the table is empty." %}
    {% endif %}
    flagged as (
        select
            *,
            case
                when expected > 0 then abs(observed / expected - 1) when observed = expected then 0
            end as ratio,
            {% if whole %}
                floor(expected + 0.5) as shown,
                floor(warn_low) + 1 as lowest,
                ceil(warn_high) - 1 as highest
            {% else %}
                round(expected * 100) / 100 as shown,
                round(warn_low * 100) / 100 as lowest,
                round(warn_high * 100) / 100 as highest
            {% endif %}
        from verdicts
        where level in ('warn', 'fail')
    ),
    findings as (
        select
            level,
            series,
            bucket as sort_key,
            {{ tidegauge._start_sql(t, grid or {}, "wall") }} as bucket_start,
            cast(observed as {{ rule.type }}) as observed,
            round(ratio * 1e9) / 1e9 as score,
            {{ tidegauge._bound_names() | join(", ") }},
            {{ tidegauge._subject(t) }}
            || {{ say("flagged.observed") }}
            || {% if whole %} case when flagged.observed = 1 then ' row' else ' rows' end
            {% else %} {{ tidegauge._text(" " ~ rule.noun) }}
            {% endif %}
            || {{ when }}
            || case
                {% if not rule.may_be_empty %}
                    when no_rows then {{ tidegauge._text(nothing) }}
                {% endif %}
                {% for name, breach in [["min_rows", "<"], ["max_rows", ">"]] if rule[name] is not none %}
                    when flagged.observed {{ breach }} {{ rule[name] }}
                    then
                        {{
                            "', {0} {1} ({2:,}).'".format(
                                "under" if breach == "<" else "over", name, rule[name]
                            )
                        }}
                {% endfor %}
                when state = 'unfitted'
                then ', but no baseline has been fitted. Run `tidegauge refit`.'
                when remark is not null
                then remark
                else
                    coalesce(', expected ' || {{ say("shown") }}, '') || case
                        when lowest <= highest
                        then
                            ' (normal: '
                            || {{ say("lowest") }}
                            || ' to '
                            || {{ say("highest") }}
                            || ')'
                        when lowest is null and highest is not null
                        then ' (normal: up to ' || {{ say("highest") }} || ')'
                        when highest is null and warn_low > 0
                        then ' (normal: ' || {{ say("lowest") }} || ' or more)'
                        else ''
                    end
                    || coalesce(
                        '; '
                        || {{ t.sql.thousands.format("floor(ratio * 100 + 0.500001)") }}
                        || case when flagged.observed < expected then '% low' else '% high' end,
                        ''
                    )
                    || '.'
            end as message
        from flagged
    )
{% endmacro %}
