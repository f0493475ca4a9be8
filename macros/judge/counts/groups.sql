{# The tuned numbers of `group_by`. docs/detection.md explains the rules, and scores them. #}
{% macro _group_tuning() %}
    {% do return(dict(
        tidegauge._shared_tuning(), roots=3, crowding=0.12, silent_days=7, silent_longer_periods=2, large_share=0.1,
        deserted_rows=20
    )) %}
{% endmacro %}


{# How much more room each of so many groups needs: each is a chance of a false alarm. #}
{% macro _crowding(count) %}
    {% do return(1 + tidegauge._group_tuning().crowding * tidegauge._ln(count) if count > 1 else 1) %}
{% endmacro %}


{# Loosen the learnt `estimates` of all groups in one bucket, so that many small groups do not raise many false alarms.

   - A group that is often absent gets no bounds.
   - A difference of a few rows is no finding.
   - The more groups are judged, the wider each one's bounds. That includes so many `elsewhere`, in other buckets.
   - A group that has long had no rows is `gone`, and no longer flagged, unless it was large.

   If every group is empty, the table is `deserted`, and its regular groups fail in spite of those rules. #}
{% macro _with_group_allowances(estimates, bucket, elsewhere) %}
    {% set tuned, regular, sizes, allowed = tidegauge._group_tuning(), {}, [], [] %}
    {% set longest = tuned.silent_days if bucket in ["hour", "day"] else tuned.silent_longer_periods %}
    {% for one in estimates if one.get("absences") %}
        {% do sizes.append(one.absences.usual if one.absences.is_established else 0) %}
        {% if one.absences.is_regular and not one.absences.closed or one.get("is_due") %}
            {% do regular.update({one.series: one.absences}) %}
        {% endif %}
    {% endfor %}
    {% set crowding = tidegauge._crowding(
        regular.values() | selectattr("silence", "le", longest) | list | length + elsewhere
    ) %}
    {% set large = tuned.large_share * sizes | sum %}
    {% set is_deserted = not elsewhere and not estimates | selectattr("observed", "ne", 0) | list
        and regular.values() | map(attribute="usual") | sum >= tuned.deserted_rows %}

    {% for one in estimates %}
        {% set absences, expected, typical = regular.get(one.series), one.expected or 0, one.typical %}
        {% set is_gone = absences and absences.silence > longest and absences.usual < large %}
        {% set is_expected = absences and not is_gone %}
        {% set least = [tuned.rows_that_matter * crowding, tuned.roots * (expected | abs) ** 0.5] | max %}
        {% set bounds = [] %}
        {% for bound in one.low + one.high %}
            {% set wider = typical * (bound / typical) ** crowding if bound and typical else bound %}
            {% do bounds.append(
                none if bound is none or not is_expected else [wider, expected + least] | max if loop.index > 2
                    else [wider, expected - least] | min if expected >= least else none
            ) %}
        {% endfor %}
        {% set may_drop = one.state == "judged" and one.low_factor and one.expected is not none %}
        {% set is_sparse = may_drop and typical is not none and not bounds[0] %}
        {% set shows_desertion = is_deserted and absences and may_drop and not one.on_holiday %}
        {% do allowed.append(dict(
            one, low=bounds[:2], high=bounds[2:],
            typical=typical if is_expected else none,
            must_fill=is_expected and one.must_fill and expected >= least,
            state="deserted" if shows_desertion
                else "gone" if is_gone and one.observed == 0 else one.state,
            better_bucket=one.get("better_bucket")
                or ({"hour": "day", "day": "week"}.get(bucket, "month") if is_sparse else none)
        )) %}
    {% endfor %}
    {% do return(allowed) %}
{% endmacro %}
