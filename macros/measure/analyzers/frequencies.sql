{# These metrics rest on how often each value occurs. The check's `frequency` is that count, taken in the pass over its
   set of columns, which are key_1, key_2, ... Its states are sums over the frequencies, and may read `margins`: their
   sums by one key. #}
{% macro _from_frequencies(dialect, check) %}
    {% set columns = check.columns | sort(attribute="sql") %}
    {% set present = none if check.metric == "histogram"
        else "not (" ~ columns | map(attribute="sql") | join(" is null and ") ~ " is null)" %}
    {% set frequency = tidegauge._state("nullif(count(" ~ tidegauge._where(check, 1, present) ~ "), 0)") %}
    {% set n = frequency.name %}
    {% set rows, values = tidegauge._state("sum(" ~ n ~ ")"), tidegauge._state("count(" ~ n ~ ")") %}
    {% set found = {"frequency": frequency, "margins": {}} %}

    {% if check.metric == "mutual_information" %}
        {% for column in columns %}
            {% set key = "key_" ~ loop.index %}
            {% set key = key if column.family != "float" else tidegauge._as_text(dialect, key, column) %}
            {% do found.margins.update({n ~ "_by_" ~ loop.index: key}) %}
        {% endfor %}
        {% set weights = tidegauge._state("sum(" ~ n ~ " * ln(" ~ n ~ " / " ~ n ~ "_by_1 / " ~ n ~ "_by_2))") %}
        {% do return(dict(
            found, value="abs(ln(" ~ rows.name ~ ") + " ~ weights.name ~ " / " ~ rows.name ~ ")",
            states=[rows, weights]
        )) %}
    {% elif check.metric == "entropy" %}
        {% set weights = tidegauge._state("sum(" ~ n ~ " * ln(" ~ n ~ "))") %}
        {% set value = "case when " ~ values.name ~ " = 1 then 0 else ln(" ~ rows.name ~ ") - " ~ weights.name ~ " / "
            ~ rows.name ~ " end" %}
        {% do return(dict(found, value=value, states=[rows, values, weights])) %}
    {% endif %}

    {% set singles = tidegauge._state("count(case when " ~ n ~ " = 1 then 1 end)") %}
    {% set states = {
        "count_distinct": [values], "histogram": [values], "uniqueness": [singles, rows],
        "distinctness": [values, rows], "unique_value_ratio": [singles, values]
    }[check.metric] %}
    {% do return(dict(
        found, value=states[0].name ~ (" / nullif(" ~ states[1].name ~ ", 0)" if states[1:] else ""), states=states
    )) %}
{% endmacro %}
