{# The finding on a flagged `verdict` of `column_anomaly`. One on a segment has its `slice_column` and `slice_value`. #}
{% macro _column_finding(verdict, grid, level) %}
    {% set bucket = tidegauge._named_bucket(grid, verdict.bucket) if grid else {"when": "", "start": none} %}
    {% set metric = verdict.metric %}
    {% set observed = verdict.observed %}
    {% set expected = verdict.expected %}
    {% set rows = tidegauge._counted(verdict.size | int, "row") %}
    {% if metric == "magnitude" %}
        {% set sentence = tidegauge._size_sentence(observed, expected, bucket.when) %}
    {% elif metric == "spread" %}
        {% set factors = [] %}
        {% for spread in [observed, expected] %}
            {% do factors.append(tidegauge._number_name(tidegauge._significant(
                tidegauge._exp([spread, 40] | min), 3
            ))) %}
        {% endfor %}
        {% set sentence = "one size for all " ~ rows ~ bucket.when ~ ", where they usually scatter by a factor of "
            ~ factors[1] ~ "." if observed < tidegauge._column_tuning().no_spread
            else "its sizes scatter by a factor of " ~ factors[0] ~ bucket.when ~ ", expected " ~ factors[1]
            ~ ("; some rows may be in another unit." if observed > expected else "; many rows may have one value.") %}
    {% elif metric == "variety" %}
        {% set sentence = (
            "one value" if observed == 1 else tidegauge._thousands(observed | round | int) ~ " different values"
        ) ~ " in " ~ rows ~ bucket.when ~ ", expected " ~ tidegauge._thousands((expected + 0.5) | int) ~ "." %}
    {% elif not verdict.word %}
        {% set sentence = metric ~ " is " ~ tidegauge._number_name(observed) ~ bucket.when ~ ", expected "
            ~ tidegauge._number_name(tidegauge._significant(expected, 3)) ~ "." %}
    {% else %}
        {% set sentence = verdict.word ~ " in " ~ tidegauge._thousands((observed * verdict.size + 0.5) | int) ~ " of "
            ~ rows
            ~ " (" ~ tidegauge._percent(observed) ~ ")" ~ bucket.when ~ ", expected " ~ tidegauge._percent(expected)
                ~ "." %}
    {% endif %}
    {% set column, value = verdict.get("slice_column"), verdict.get("slice_value") %}
    {% set others = column and modules.re.sub("(?<=[^aeiou])y$", "ie", modules.re.sub("(s|x|ch|sh)$", "\\1e", column))
        ~ "s" %}
    {% do return({
        "level": level, "reason": metric, "field": verdict.column, "column_name": verdict.column, "metric": metric,
        "bucket_start": bucket.start, "observed": observed, "expected": expected, "slice_column": column,
        "slice_value": value,
        "slice": column and column ~ " = " ~ ("NULL" if value is none else value),
        "sentence": sentence ~ (" Other " ~ others ~ " are normal." if verdict.get("others_are_normal") else "")
    }) %}
{% endmacro %}


{% macro _size_sentence(observed, expected, when) %}
    {% set said = [] %}
    {% for number, digits in [[observed, 3], [expected, 3], [[observed / expected, expected / observed] | max, 2]] %}
        {% do said.append(tidegauge._number_name(tidegauge._significant(number, digits))) %}
    {% endfor %}
    {% do return(
        "typically " ~ said[0] ~ when ~ ", expected " ~ said[1] ~ "; about " ~ (
            said[2] ~ " times as large." if observed > expected
                else "1/" ~ said[2] ~ " of that." if expected >= 9.95 * observed
                else tidegauge._percent(1 - observed / expected) ~ " lower."
        )
    ) %}
{% endmacro %}


{# What `column_anomaly` says of a restated measure. #}
{% macro _word_restated_column(plan, summary, others, groups) %}
    {% set item = summary.series.about %}
    {% set how = tidegauge._from_and_to(
        summary, " " ~ item.rule.word | replace("0", "zero") if "word" in item.rule else ""
    ) %}
    {% set is_plain = item.metric == "magnitude" or "word" in item.rule %}
    {% do return({
        "column_name": item.column.name, "metric": item.metric,
        "sentence": tidegauge._restated_sentence(
            summary, how if is_plain else "in " ~ item.metric ~ ", " ~ how, others, plan.grid, groups
        )
    }) %}
{% endmacro %}


{# What was not judged of the `columns`. `learning` names those with a metric that has too little history, of which
   `needed` says how much it takes. #}
{% macro _column_notices(columns, learning, needed) %}
    {% set opaque, notices = columns | selectattr("family", "eq", "other") | map(attribute="name") | list, [] %}
    {% if opaque %}
        {% do notices.append(
            "cannot judge the values of " ~ tidegauge._some_names(opaque)
                ~ ", which are not numbers or text; only their NULLs are watched."
        ) %}
    {% endif %}
    {% if learning %}
        {% set which = "its columns" if learning | length == columns | length else tidegauge._some_names(learning) %}
        {% do notices.append({"learning": "still learning " ~ which ~ "; it needs " ~ needed ~ " of history."}) %}
    {% endif %}
    {% do return(notices) %}
{% endmacro %}
