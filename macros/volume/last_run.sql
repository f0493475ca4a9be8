{# What only the previous run's memo can show: buckets that no run judged, and steps
   (`busy` lists those with rows now) that had rows and have lost them.

   A loss is reported until it is accepted. If it was the oldest steps that went, the
   table is then taken to keep a rolling window, and may go on dropping what is older. #}
{% macro _compare_with_last_run(t, scan, span, busy, excluded, watch) %}
    {% set before = t.notes.get("memo", {}) %}
    {% set grid, steps = span.grid, span.steps %}
    {% if before and before.last + 1 < span.first %}
        {% set count = span.first - 1 - before.last %}
        {% set first = tidegauge._bucket_name(grid, before.last + 1) %}
        {% set last = tidegauge._bucket_name(grid, span.first - 1) %}
        {% do tidegauge._notice(
            t,
            "{0:,} {1} went unjudged since the last run ({2}). Raise judge_last, or run `tidegauge backtest --from {3} --to {4}`.".format(
                count,
                grid.name ~ ("s" if count > 1 else ""),
                first ~ (" to " ~ last if count > 1 else ""),
                first[:10],
                last[:10],
            ),
        ) %}
    {% endif %}

    {% set accepted = t.notes.accept | map(attribute="id") | list %}
    {% set is_accepted = accepted | reject("in", before.get("accepted", [])) | list %}
    {% set seen = before.get("seen", []) | select("ge", span.first_step - span.look_back) | list %}
    {% set shortened = is_accepted and busy and seen and seen | min < busy | min %}
    {% set keeps = span.last_step - busy | min if shortened else before.get("keeps") %}
    {% set seen = (
        []
        if is_accepted
        else seen | select("gt", span.last_step - keeps + 1) | list if keeps else seen
    ) %}

    {% set skipped = tidegauge._bucket_ranges(steps, excluded) %}
    {% set lost = [] %}
    {% for step in seen | reject("in", busy) | select("le", span.last_step) %}
        {% if not skipped | selectattr("0", "le", step) | selectattr("1", "ge", step) | list %}
            {% do lost.append(step) %}
        {% endif %}
    {% endfor %}
    {% if lost and busy and watch %}
        {% set first, last = tidegauge._bucket_name(steps, lost[0]), tidegauge._bucket_name(
            steps, lost[-1]
        ) %}
        {% do tidegauge._add_finding(
            t,
            scan,
            "warn",
            "lost the rows of {0} {1} that an earlier run saw ({2}). If that is meant, run `tidegauge accept`.".format(
                lost | length,
                steps.name ~ ("s" if lost[1:] else ""),
                first ~ (" to " ~ last if lost[1:] else ""),
            ),
            {"bucket_start": first, "observed": 0},
        ) %}
    {% endif %}
    {% do t.update(
        memo={
            "last": span.last,
            "seen": (seen + busy) | unique | sort,
            "accepted": accepted,
            "keeps": keeps,
        }
    ) %}
{% endmacro %}
