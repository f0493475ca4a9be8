{% macro _explain_metrics(sql, name, checks) %}
    {% set rows, said = [], {} %}
    {% for check in checks %}
        {% do rows.append(
            [
                check.position,
                check.metric,
                check.entity,
                check.instance,
                check.label,
                check.unit,
            ]
        ) %}
    {% endfor %}
    {% set columns = [["named_position", "integer"]] %}
    {% for column in ["metric", "entity", "instance", "title", "unit"] %}
        {% do columns.append([column, sql.text]) %}
    {% endfor %}
    {% set watched = checks | selectattr("anomaly") | list %}
    {% set has_times = checks | selectattr("unit") | list %}
    {% for value in ["observed", "bound"] + (["expected", "low", "high"] if watched else []) %}
        {% set number = tidegauge._number_text(sql, value) %}
        {% set time = "greatest(least(floor(" ~ value ~ "), 253402300799), -62135596800)" %}
        {% set stamp = (
            "substring("
            ~ sql.timestamp_text.format(sql.timestamp_at.format(time))
            ~ ", 1, case when unit = 'date' then 10 else 19 end)"
        ) %}
        {% do said.update(
            {
                value: (
                    "case when unit is null then " ~ number ~ " else " ~ stamp ~ " end"
                    if has_times
                    else number
                )
            }
        ) %}
    {% endfor %}
    {% set message %}
        title
        || case
            when spoilt > 0 then ' is unknown: NaN or infinity in ' || {{ sql.thousands.format("spoilt") }} || ' of its values'
            when computed is null then ' is unknown: there was nothing to measure'
            when observed is null then ' is unknown: it is too large for a float'
            else
                ' is ' || {{ said.observed }}
                || case
                    when breach <> 'history'
                    then case when breach = 'min' then ', under min (' else ', over max (' end || {{ said.bound }}
                    {% if watched %}
                        else ', expected ' || {{ said.expected }} || ' (normal: ' || {{ said.low }} || ' to ' || {{ said.high }}
                    {% endif %}
                end
                || ')'
        end
        || '.'
    {% endset %}
    {% do return(
        {
            "verdicts": "(select * from verdicts left join ("
            ~ tidegauge._literal_rows(sql, columns, rows)
            ~ ") titles on named_position = bucket) titled",
            "helpers": {"bound": "case when breach = 'min' then lowest else highest end"},
            "subject": name,
            "message": message,
            "columns": [
                ["metric", sql.text, "metric"],
                ["entity", sql.text, "entity"],
                ["instance", sql.text, "instance"],
                ["value", sql.float, "observed"],
            ],
            "order": "bucket",
        }
    ) %}
{% endmacro %}


{# What was not judged. `verdicts` pairs each check with its own. #}
{% macro _metric_notices(verdicts) %}
    {% set unjudged = {"learning": [], "excluded": [], "unknown": []} %}
    {% set notices = [] %}
    {% for check, verdict in verdicts %}
        {% set reason = (
            "unknown"
            if verdict.observed is none and verdict.level == "pass"
            else verdict.level
        ) %}
        {% do unjudged.get(reason, []).append(check.label) %}
        {% if check.unit %}
            {% do notices.extend(
                tidegauge._placeholder_notices(
                    check.columns[0].name, verdict.left_out | float | int
                )
                | reject("in", notices)
                | list
            ) %}
        {% endif %}
    {% endfor %}
    {% if unjudged.excluded %}
        {% do notices.append("snoozed, so its metrics were not judged.") %}
    {% endif %}
    {% for reason, sentence in [
        ["learning", "still learning, so not judged against history: "],
        ["unknown", "recorded as unknown, with nothing to measure or a NaN in the way: "],
    ] if unjudged[reason] %}
        {% do notices.append(sentence ~ unjudged[reason] | join("; ") | truncate(300) ~ ".") %}
    {% endfor %}
    {% do return(notices) %}
{% endmacro %}
