{% macro _bound_names() %}
    {% do return(["expected", "warn_low", "warn_high", "fail_low", "fail_high"]) %}
{% endmacro %}


{# The step `verdicts`: a level for each row of `forecast`, which every volume detector
   fills in the same way:

   expected, and the detector's own `own_warn_low` and so on; NULL for no bound
   typical     what the user's `warn` and `fail` are measured from
   leeway      the factor on their lower bounds; NULL if the bucket may be empty
   must_fill   true if an empty bucket fails whatever the bounds say
   holiday     true on a day that the test's calendar marks
   state       judged, learning, unfitted or stalled
   remark      the end of the message, where the usual one would mislead #}
{% macro _volume_verdicts(t, rule) %}
    {% set low = rule.direction != "spike" %}
    {% set bounds = {} %}
    {% for side in ["low", "high"] %}
        {% do bounds.update(
            tidegauge._volume_bounds(t, rule, side)
            if rule.direction != ("spike" if side == "low" else "drop")
            else {}
        ) %}
    {% endfor %}
    {% set must_fill = "must_fill" ~ ("" if rule.may_be_empty else " or no_rows") %}
    -- Rounded, so that 90 against 100 warns although floating point says 0.0999.
    bounded as (
        select
            series,
            bucket,
            wall,
            observed,
            round(expected * 1e6) / 1e6 as expected,
            state,
            excluded,
            no_rows,
            remark,
            holiday,
            has_rows,
            {% for name in tidegauge._bound_names()[1:] %}
                {% set bound = (
                    "round(" ~ bounds[name] ~ " * 1e6) / 1e6"
                    if name in bounds
                    else "null"
                ) %}
                cast(
                    case
                        when excluded
                        then null
                        {% if low and name.endswith("low") %}
                            when {{ must_fill }} then greatest({{ bound }}, 0)
                        {% endif %}
                        else {{ bound }}
                    end as {{ t.sql.float }}
                ) as {{ name }}{{ "," if not loop.last }}
            {% endfor %}
        from forecast
    ),
    verdicts as {{ t.sql.once }} (
        select
            *,
            case
                when excluded
                then 'excluded'
                {% if rule.min_rows is not none %}
                    when observed < {{ rule.min_rows }} then 'fail'
                {% endif %}
                {% if rule.max_rows is not none %}
                    when observed > {{ rule.max_rows }} then 'fail'
                {% endif %}
                when observed <= fail_low or observed >= fail_high
                then 'fail'
                when observed <= warn_low or observed >= warn_high
                then 'warn'
                when state = 'unfitted' {{ "or state = 'stalled'" if low }}
                then 'warn'
                when state = 'learning'
                then 'learning'
                else 'pass'
            end as level
        from bounded
    ),
{% endmacro %}


{# SQL for the warn and the fail bound on one side. A calibration stretches the
   detector's own, for buckets after those it was made from, and never brings a failure
   closer. A limit set in YAML is exact, and the other is kept on the right side of it. #}
{% macro _volume_bounds(t, rule, side) %}
    {% set own, exact = {}, {} %}
    {% set calibration = t.notes.get("calibration", {}) %}
    {% for level in ["warn", "fail"] %}
        {% set bound = "own_" ~ level ~ "_" ~ side %}
        {% if calibration.get("kind") == rule.kind %}
            {% set scale = calibration.scale if level == "warn" else [calibration.scale, 1] | max %}
            {% set bound = (
                "case when bucket > {0} and typical > 0 and {1} > 0"
                ~ " then typical * exp(greatest(least({2} * ln({1} / typical), 50), -50)) else {1} end"
            ).format(calibration.through, bound, scale) %}
        {% endif %}
        {% do own.update({level: bound}) %}
    {% endfor %}
    {% for name, limit in [["warn", rule.warn], ["fail", rule.fail], ["twice", rule.warn and 2 * rule.warn]] if limit %}
        {% set bound = (
            "typical * leeway * " ~ [1 - limit, 0] | max
            if side == "low"
            else "case when typical > 0 then typical * "
            ~ (1 + limit)
            ~ " else own_fail_high end"
        ) %}
        {% do exact.update({name: bound}) %}
    {% endfor %}

    {% set nearer, further = ["greatest", "least"] if side == "low" else ["least", "greatest"] %}
    {% set capped = (
        "{0}({1}, {2})".format(nearer, own.warn, exact.fail) if rule.fail else own.warn
    ) %}
    {% set widened = (
        "case when {1} is not null then {0}({1}, {2}) end".format(
            further, own.fail, exact.twice
        )
        if rule.warn
        else own.fail
    ) %}
    {% do return(
        {
            "warn_" ~ side: exact.get("warn", capped),
            "fail_" ~ side: exact.get("fail", widened),
        }
    ) %}
{% endmacro %}
