{# `limits` maps each level to its duration, or none. `where` ends the sentence on finding no row. #}
{% macro _explain_freshness(sql, name, column, limits, where) %}
    {% set message %}
        case
            when observed is null
            then {{ tidegauge._text("no timestamp was found in " ~ column.name ~ where) }}
            || case when future > 0 then ', except in the future.' else '.' end
            else
                {{ tidegauge._text("the newest " ~ column.name ~ " is ") }}
                || {{ tidegauge._time_text(sql, "wall", 10 if column.is_date else 16) }}
                || ', ' || {{ tidegauge._duration_text(sql, "observed") }} || ' ago; '
                || case
                    level
                    {% for level, limit in limits.items() if limit %}
                        when {{ "'" ~ level ~ "'" }} then {{ "'" ~ level ~ "_after is " ~ tidegauge._duration_name(limit) ~ ".'" }}
                    {% endfor %}
                end
        end
    {% endset %}
    {% do return(
        {
            "verdicts": "verdicts",
            "helpers": {},
            "subject": name,
            "message": message,
            "columns": [
                tidegauge._time_finding(sql, "newest", "wall", column.is_date),
                ["age_seconds", "bigint", "cast(floor(observed) as bigint)"],
            ],
            "order": "series",
        }
    ) %}
{% endmacro %}


{# A duration in the words that _duration_text would give it, after any months. #}
{% macro _duration_name(duration) %}
    {% set parts = [tidegauge._counted(duration.months, "month")] if duration.months else [] %}
    {% for unit, size in [["day", 86400], ["hour", 3600], ["minute", 60], ["second", 1]] if duration.seconds >= 2 * size or size == 1 %}
        {% if loop.first and (duration.seconds or not parts) %}
            {% set tenths = (10 * duration.seconds / size + 0.500001) | int %}
            {% do parts.append(
                tidegauge._counted(tenths / 10 if tenths % 10 else tenths // 10, unit)
            ) %}
        {% endif %}
    {% endfor %}
    {% do return(parts | join(" and ")) %}
{% endmacro %}

{# The findings on groups that have `vanished`. One fails once its last row would have been `fail_age`
   old. #}
{% macro _vanished_findings(vanished, groups, fail_age, now) %}
    {% set findings = [] %}
    {% for series, instant in vanished %}
        {% set age = none if instant is none else (now - instant) | int %}
        {% do findings.append(
            {
                "level": (
                    "fail"
                    if fail_age is not none and age is not none and age >= fail_age
                    else "warn"
                ),
                "sentence": "has lost all the rows that an earlier run saw. If that is meant, run `tidegauge accept`.",
                "age_seconds": age,
                "group": tidegauge._group_of(series, groups),
            }
        ) %}
    {% endfor %}
    {% do return(findings) %}
{% endmacro %}
