{# The `notes` that exclude some days from the `tests`, with what is to be `said` and any `notices`. #}
{% macro _snooze(dialect, tests, request) %}
    {% set found, able = tidegauge._ready_tests(tests, "about"), [] %}
    {% for test in found.ready if test.kind != "freshness" or test.about.baseline != "fixed" %}
        {% do able.append(test) %}
    {% else %}
        {% do tidegauge._stop("tidegauge", "a fixed limit on freshness cannot be snoozed; give it `holidays`") %}
    {% endfor %}
    {% set grouped, notes = tidegauge._tests_with_group(able, request.group), [] %}
    {% for test in grouped.tests %}
        {% do notes.append(tidegauge._decision_row(
            test, "snooze", request, {"from": request.first, "to": request.last}
        )) %}
    {% endfor %}
    {% do return({
        "notes": notes, "notices": found.notices + grouped.notices + tidegauge._fixed_limit_notices(found.ready, able),
        "said": [
            "Snoozed " ~ request.first ~ " to " ~ request.last ~ " for " ~ tidegauge._tests_in_words(grouped.tests)
                ~ "."
        ]
    }) %}
{% endmacro %}
