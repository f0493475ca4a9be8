{# What a run leaves in the store: the rows of its `verdicts`, and what it has `observed`. That is each bucket that has
   changed, and this summary of the run:

   at, finished, last   its clock, the newest bucket that had finished, and the newest after its `delay`
   began, loaded_at     the clock of the test's first run, and of the last run that saw new rows
   progress, again      as reading.sql describes them
   is_flagged, flagged  whether it had findings, and in which groups
   unsettled            the age of the oldest bucket that changed for an ordinary reason
   accepted, keeps      the ids of the acceptances that it knew; the length of an accepted rolling window
   layout, digest       digests of what it measures, and of its verdicts. A run that repeats the last stores nothing
   read_whole_on        the day on which it last read its whole look-back #}
{% macro _records_of_run(test, plan, run, loaded_at, is_flagged) %}
    {% set span, previous, schedule = run.span, run.past.previous, run.schedule %}
    {% set flagged = run.verdicts | selectattr("findings") | rejectattr("bucket", "none") | list %}
    {% set observations = tidegauge._new_observations(run, flagged) %}
    {% set rows = tidegauge._judgement_rows(test, plan.grid, tidegauge._kept_verdicts(plan, run)) %}

    {% set amounts = run.measured.series[""].amounts %}
    {% set busy = amounts | select | list %}
    {% set has_shorter_window = run.accepted and busy
        and run.seen.stored[""][:amounts.index(busy[0])] | reject("none") | list %}
    {% set summary = {
        "at": test.now, "finished": schedule.finished, "last": plan.last, "test": test.id,
        "began": previous.began if previous else test.now, "loaded_at": loaded_at, "layout": plan.layout,
        "progress": run.progress.units, "again": run.progress.again, "is_flagged": is_flagged,
        "flagged": (
            flagged | map(attribute="series.group") | select | unique(case_sensitive=true) | list
        )[:tidegauge._history_tuning().flagged_groups_kept] | list,
        "unsettled": span.last + 1 - run.changes.unsettled | min if run.changes.unsettled else 0,
        "accepted": test.history.decisions | selectattr("kind", "eq", "accept") | map(attribute="id") | list,
        "keeps": amounts | length - amounts.index(busy[0]) if has_shorter_window else previous and previous.keeps,
        "digest": tidegauge._digest([test.test_name, rows | map(attribute="level") | list, rows | length], 8)
    } %}
    {% if plan.layout %}
        {% do summary.update(read_whole_on=test.now // 86400 if run.is_whole else previous.get("read_whole_on", 0)) %}
    {% endif %}
    {% set is_same = previous and not observations and not run.past.get("is_converted")
        and dict(summary, at=0, made=0, unsettled=0) == dict(previous, at=0, made=0, unsettled=0) %}
    {% set is_newly_flagged = flagged and not (previous and previous.is_flagged) %}
    {% if not (is_same or plan.judges_all) and (is_newly_flagged or not previous) %}
        {% do rows.extend(tidegauge._judgement_rows(test, plan.grid, tidegauge._look_back(test, plan, run, flagged))) %}
    {% endif %}
    {# No test reads these buckets once a whole look-back, and two more weeks, have passed. #}
    {% set expires = tidegauge._bucket_begins(plan.grid, span.last + (span.last - span.oldest) + 14 * schedule.step) %}
    {% do return({
        "verdicts": [] if is_same else rows,
        "observed": tidegauge._observed(
            observations, none if is_same and previous.at // 3600 == test.now // 3600 else summary, expires
        )
    }) %}
{% endmacro %}


{# By bucket, each `observation` that differs from the stored one, with the `news` in it. What other tests of this key
   have seen of the bucket is carried over. #}
{% macro _new_observations(run, flagged) %}
    {% set past, seen, found, verdicts = run.past, run.seen, {}, {} %}
    {% for unit in run.progress.buckets_of.values() %}
        {% for bucket in unit.buckets %} {% do verdicts.update({bucket: []}) %} {% endfor %}
    {% endfor %}
    {% for one in flagged if one.series.group in seen.stored %}
        {% do verdicts.setdefault(one.bucket, []).append(one.series.group) %}
    {% endfor %}
    {% set passed = {} %}
    {% for one in run.verdicts if not one["findings"] and one["bucket"] in past["buckets"] %}
        {% do passed.setdefault(one["bucket"], {}).update({one["series"]["group"]: true}) %}
    {% endfor %}
    {% for bucket, observations in run.history.buckets.items() if bucket >= run.span.oldest
        and bucket <= run.span.last %}
        {% set last = past["buckets"][bucket][-1] if bucket in past["buckets"] else {"changed": {}, "flagged": []} %}
        {% set is_new = bucket in seen["news"] or past.get("is_converted") %}
        {% if is_new or last["changed"] or bucket in verdicts %}
            {% set changed = dict(last.changed.items() | rejectattr("0", "in", seen.stored) | list) %}
            {% do changed.update(run.changes.changes.get(bucket, {})) %}
            {# A bucket stays flagged until it has changed and passed. #}
            {% set mended = passed.get(bucket, {}) if bucket in seen.news else {} %}
            {% set groups = (last.flagged | reject("in", mended) | list + verdicts.get(bucket, []))
                | unique(case_sensitive=true) | sort(case_sensitive=true) | list %}
            {% if is_new or changed != last.changed or groups != last.flagged %}
                {% set age = run.schedule.finished - bucket if bucket in seen.news else observations[-1].age %}
                {% do found.update({
                    bucket: {
                        "news": dict(seen.news.get(bucket, {}).items() | rejectattr("1", "none") | list),
                        "observation": tidegauge._observation(
                            run.schedule.now, age, dict(observations[-1].seen), changed, groups
                        )
                    }
                }) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# The Verdicts that the store keeps of a run: those of the kept and the flagged series, and one for each bucket whose
   restatement began or ended, or that the table is waiting for. #}
{% macro _kept_verdicts(plan, run) %}
    {% set found, past, oldest = {}, run.past, run.span.oldest %}
    {% set newest = run.progress.buckets_of[""].buckets %}
    {% for one in run.verdicts if one["bucket"] is not none %}
        {% set is_news = not plan["judges_all"] or one["bucket"] in newest
            or past["buckets"].get(one["bucket"], [{}])[-1].get("flagged") %}
        {% if one["findings"] or is_news and one["series"]["is_kept"] and not one["series"]["slice"] %}
            {% do found.update({one["bucket"] ~ " " ~ one["series"]["name"]: one}) %}
        {% endif %}
    {% endfor %}
    {% for series, result in run.changes["all"] %}
        {% set level = result.restated and tidegauge._change_summary(series, result, plan.grid).level %}
        {% for change in result.restated | selectattr("is_new") | list + result.ended %}
            {% set is_ended = "is_back" in change %}
            {% set key = change.bucket ~ " " ~ series.name %}
            {% do found.update({} if is_ended and key in found else {key: tidegauge._verdict(series, change.bucket, {
                "observed": change.now, "expected": change.then, "level": "pass" if is_ended else level,
                "reason": none if change.get("is_back") else "rewritten"
            })}) %}
        {% endfor %}
    {% endfor %}
    {% for bucket in range(run.due[""].due + 1, plan.last + 1) if plan.reports_loads %}
        {% set table = run.measured.series[""] %}
        {% do found.setdefault(bucket ~ " ", tidegauge._verdict(
            table, bucket, {"observed": table.amounts[bucket - oldest], "level": "waiting", "reason": "late"}
        )) %}
    {% endfor %}
    {% do return(found.values() | list) %}
{% endmacro %}


{# The bounds of the look-back of the first few series that are newly `flagged`, so that a chart has its band from the
   first run. A first run that passes gives the amounts of its first series. #}
{% macro _look_back(test, plan, run, flagged) %}
    {% set span, buckets_of, found = run.span, {"": {"buckets": [], "shares": {}}}, [] %}
    {% set most = tidegauge._history_tuning().charted_series %}
    {% set names = (flagged | map(attribute="series.name") | unique(case_sensitive=true) | list)[:most] | list %}
    {% set first = [span.oldest, span.last - 168] | max if span.hourly else span.oldest %}
    {% for one in run.verdicts[:1] if not names and one.series.kind != "ratio" %}
        {% for bucket in range(first, one.bucket) if one.series.amounts[bucket - span.oldest] %}
            {% do found.append(tidegauge._verdict(one.series, bucket, {
                "observed": one.series.amounts[bucket - span.oldest], "level": "learning", "reason": "look_back"
            })) %}
        {% endfor %}
    {% endfor %}
    {% if not names %} {% do return(found) %} {% endif %}
    {% for name in names %}
        {% set last = flagged | selectattr("series.name", "eq", name) | map(attribute="bucket") | min - 1 %}
        {% do buckets_of.update({name: {"buckets": range([first, last] | min, last + 1) | list, "shares": {}}}) %}
    {% endfor %}
    {% for one in tidegauge._judge_buckets(test, dict(plan, only=names), span, run.measured, buckets_of).verdicts
        if one["has_rows"] and one["series"]["name"] in names %}
        {% do found.append(dict(one, level="learning", reason="look_back", findings=[])) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Some Verdicts as rows of tidegauge_judgements. Without a `grid` they are on whole tables. #}
{% macro _judgement_rows(test, grid, verdicts) %}
    {% set rows, starts, names = [], {}, {} %}
    {% for one in verdicts %}
        {% set series, bucket = one["series"], one["bucket"] %}
        {% if bucket not in starts %}
            {% do starts.update({bucket: tidegauge._stamp(
                tidegauge._bucket_walls(grid, bucket, bucket)[0] if grid else tidegauge._wall(test.zone, test.now // 1)
            )}) %}
        {% endif %}
        {% if series["name"] not in names %}
            {% do names.update({series["name"]: tidegauge._series_name(test.name, series, test.groups)[:1000]}) %}
        {% endif %}
        {% set finding = one["findings"][0] if one["findings"] else none %}
        {% set is_snoozed = one["level"] == "excluded" and test.history.decisions | selectattr("snoozed") | list %}
        {% do rows.append({
            "series": names[series["name"]], "bucket_start": starts[bucket], "observed": one["observed"],
            "expected": one["expected"], "warn_low": one["warn_low"], "warn_high": one["warn_high"],
            "level": finding.level if finding else one["level"],
            "reason": finding.reason if finding else "snoozed" if is_snoozed
                else one["reason"] if one["reason"] in ["late", "rewritten", "look_back"]
                else "holiday" if one["on_holiday"] else none
        }) %}
    {% endfor %}
    {% do return(rows) %}
{% endmacro %}


{# The rows for the Verdicts on a whole table: those of its largest groups, and those that are flagged. #}
{% macro _whole_table_rows(test, verdicts) %}
    {% set passed, most = verdicts | rejectattr("findings") | list, tidegauge._history_tuning().groups_kept %}
    {% set kept = tidegauge._largest_first(passed | rejectattr("observed", "none"), "observed")[:most] | list
        if test.groups and passed[most:] else passed %}
    {% do return(tidegauge._judgement_rows(test, none, verdicts | selectattr("findings") | list + kept)) %}
{% endmacro %}
