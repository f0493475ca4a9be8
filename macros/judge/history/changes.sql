{# What changed since last time. One rule serves every measure: a bucket that differs from its reference, which is its
   last unflagged amount, is restated if the change matters and has none of the causes below. #}

{# The changes of one `series`. `buckets` are those that may differ, each as [the bucket, its newest stored Observation
   or none]. `known` has:

   history    as revisions.sql gives it, and the `previous` run
   stored     the series' stored amounts, from the `oldest` bucket
   whole      the newest bucket that the previous run took for whole
   trimmed    the buckets before this one have left a rolling window, and this one may have begun to
   rows       the `amounts` of the series' rows, by how many each bucket's have `moved`, and those that are `restated`.
              For a group's rows, the same of the table's
   direction  the changes that are watched; none is in the `excluded` ranges
   accepted   "stored" or "present", if those amounts have been accepted

   It gives each bucket's `changes` as an Observation holds them, the `restated` buckets, those whose restatement has
   `ended`, those to judge `again`, and whether the change `is_general`: in half of the buckets or more. #}
{% macro _series_changes(series, buckets, known) %}
    {% set tuned, now = tidegauge._history_tuning(), known.history.schedule.now %}
    {% set differences, unreferenced = tidegauge._differences(series, buckets, known) %}
    {% set stored = known.stored | select if series.kind == "count" else known.stored | reject("none") %}
    {% set compared = stored | list | length - unreferenced | selectattr("flagged_at") | list | length %}
    {% set large = differences | selectattr("is_large") | selectattr("is_news") | list %}
    {% set is_general = large | length >= [tuned.fewest_buckets, compared / 2] | max
        and large | map(attribute="rows") | sum >= tuned.rows_that_matter %}

    {% set found = {"changes": {}, "restated": [], "ended": [], "again": [], "is_general": is_general} %}
    {% set usual, references = {}, {} %}
    {% for one in differences if one["is_standing"] %} {% do references.update({one.bucket: one.then}) %} {% endfor %}
    {% set known = dict(known, references=references) %}
    {% for one in differences %}
        {% set matters = one["is_large"] and (is_general or one["rows"] >= tuned["rows_that_matter"]) %}
        {% set is_excluded = matters and known.excluded and tidegauge._is_within(one.bucket, known.excluded) %}
        {% set cause = "unchanged" if one["is_same"]
            else "arrival" if one["is_arrival"]
            else "moved" if one["is_explained"] and not is_general
            else "small" if is_excluded or not matters
            else tidegauge._cause_of_change(series, one, known, is_general, usual) %}
        {% if cause == "small" %}
            {% do found["changes"].update({one["bucket"]: [one["then"], one["then_age"], none]}) %}
        {% elif cause == "restated" %}
            {% do found.changes.update({one.bucket: [one.then, one.then_age, one.flagged_at or now]}) %}
            {% do found.restated.append(dict(one, flagged_at=one.flagged_at or now)) %}
        {% elif cause == "unwatched" %}
            {% do found.changes.update({one.bucket: [one.now, one.age, now]}) %}
        {% elif cause != "unchanged" and (matters or one["was_flagged"] and series["kind"] != "count") %}
            {% do found.again.append(one.bucket) %}
        {% endif %}
        {% if one["was_restated"] and cause != "restated" %}
            {% do found.ended.append(dict(one, is_back=not one.is_large and not known.accepted)) %}
        {% endif %}
        {% if cause == "arrival" %} {% do unreferenced.append(one) %} {% endif %}
    {% endfor %}

    {# While most of the past stands restated, a new amount may be just as wrong. It gets no reference, so that mending
       the model is no change to it. #}
    {% for one in (unreferenced if is_general and found.restated else []) %}
        {% do found.changes.update({one.bucket: [none, one.age, one.flagged_at or now]}) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{# Those `buckets` as two lists: the differences of those that have a reference, and the others that have an amount. #}
{% macro _differences(series, buckets, known) %}
    {% set differences, unreferenced, finished = [], [], known.history.schedule.finished %}
    {% set found_again = tidegauge._share_found_again(series, known) if series.kind == "count" else 0 %}
    {% set tuned = tidegauge._history_tuning() %}
    {% for bucket, observation in buckets %}
        {% set at, age = bucket - known["oldest"], finished - bucket %}
        {% set now, last = series["amounts"][at], known["stored"][at] %}
        {% set change = observation["changed"].get(series["name"]) if observation else none %}
        {% set reference, reference_age, flagged_at = change or [last, observation and observation["age"], none] %}
        {% set then = now if known["accepted"] == "present" else last if known["accepted"] else reference %}
        {% set has_become_unknown = series["kind"] in ["share", "value"] and known["rows"]["amounts"][at] %}
        {% if then is not none and (now is not none or has_become_unknown) and bucket >= known["trimmed"] %}
            {% do differences.append(tidegauge._difference(tuned, series, known, found_again, {
                "bucket": bucket, "age": age, "now": now, "last": last, "then": then, "then_age": reference_age,
                "flagged_at": flagged_at, "was_restated": flagged_at and reference != last,
                "was_flagged": observation and series["group"] in observation["flagged"]
            })) %}
        {% elif now is not none %}
            {% do unreferenced.append({"bucket": bucket, "age": age, "flagged_at": flagged_at}) %}
        {% endif %}
    {% endfor %}
    {% do return([differences, unreferenced]) %}
{% endmacro %}


{# Describe how `one` bucket has changed. It comes with three amounts: what it holds `now`, what it held at the previous
   run (`last`), and its reference (`then`). This adds:

   share, rows   the difference from the reference, as a share and as about so many rows. For a check of `metrics`, rows
                 make no sense, and that is a number too large for any floor to stop it
   is_same       there is no difference; or it `is_large` enough to matter for its kind
   is_new        it has changed since the previous run
   is_standing   it was restated before, and that has not been accepted; `is_news` is either of those two
   is_arrival    rows have filled a bucket that was not yet whole
   is_explained  it follows from rows that came or went without being a finding themselves
   is_emptied    the table has lost all of the bucket's rows #}
{% macro _difference(tuned, series, known, found_again, one) %}
    {% set kind, bucket, now, last = series["kind"], one["bucket"], one["now"], one["last"] or 0 %}
    {% set is_count, least, step = kind == "count", tuned["matters_from"][kind], (now or 0) - last %}
    {% set rows, is_standing = known["rows"], one["was_restated"] and not known["accepted"] %}
    {% set moved = rows["moved"].get(bucket, 0) %}

    {# Rows that are found again in newer buckets, or in another group, take the reference with them. #}
    {% set enough = tuned["found_again_share" if step <= 0 - least * last else "found_again_in_small_steps"] %}
    {% set is_found_again = step < 0 and found_again >= enough %}
    {% set is_rows_of_group = series["group"] and series["name"] == series["group"] %}
    {% set is_regrouped = is_rows_of_group and step and moved / step < tuned.regrouped_share %}
    {% set then = one["then"] + (step if (is_found_again or is_regrouped) and not is_standing else 0) %}

    {% set size = none if now is none else (now - then) | abs %}
    {% set share = 1 if size is none else size if kind == "share" else size / (then | abs) if then else 1 %}
    {% set is_same = size is not none and size <= 1e-9 * (1 + then | abs) %}
    {% set is_emptied = is_count and not series["name"] and not now %}
    {% set is_being_trimmed = bucket == known["trimmed"] and (step < 0 or not is_count) %}
    {% set follows_its_rows = kind in ["share", "value"] and moved and bucket not in rows["restated"] %}
    {# One edited row can add or remove a distinct value. Only a fall from several to one shows that many changed. #}
    {% set counts_values = series["measure"] == "variety" and now and not (now == 1 and then > 2) %}
    {# In a small bucket, a few edited rows move any of a column's measures. #}
    {% set edited = [share * rows["amounts"][bucket - known["oldest"]], 1] | max if series["field"] and not is_count
        else 1e9 %}
    {% do return(dict(
        one, then=then, share=share, is_same=is_same, is_large=not is_same and share + 1e-9 >= least,
        rows=size if is_count and not is_emptied or counts_values
            else edited if kind != "ratio" or is_standing
            else size / (now | abs) * rows["amounts"][bucket - known["oldest"]] if now else 0 - moved,
        is_new=now != one["last"], is_news=now != one["last"] or is_standing, is_standing=is_standing,
        is_emptied=is_emptied, is_explained=not is_standing and (is_being_trimmed or follows_its_rows),
        is_arrival=bucket > known["whole"] and not is_standing and (step > 0 or not is_count)
    )) %}
{% endmacro %}


{# Why a `change` that matters is no finding: it is a `repair`, `usual`, still `filling`, or `unwatched`. Otherwise the
   bucket is `restated`. Where the change `is_general`, only what was flagged can be a repair, no loss is usual, and
   nothing is filling. `usual` keeps the series' usual steps and the largest of them, by side. #}
{% macro _cause_of_change(series, change, known, is_general, usual) %}
    {% set tuned, history = tidegauge._history_tuning(), known.history %}
    {% set side = 0 if series.kind not in ["count", "ratio"] else 1 if change.now > change.then else -1 %}
    {% if side not in usual %}
        {% set steps = tidegauge._usual_steps(series, history, side) %}
        {% do usual.update({side: [steps, (steps.values() | map("max") | list + [0]) | max]}) %}
    {% endif %}
    {% set steps, largest_step = usual[side] %}
    {% set late_batch = largest_step if series.kind == "count" and side > 0 else 0 %}
    {% set may_be_repair = change.is_new and not change.is_standing and (change.was_flagged or not is_general) %}
    {% if may_be_repair and tidegauge._is_repair(series, change, known, late_batch) %}
        {% do return("repair") %}
    {% endif %}

    {% set may_lose = change.age < tidegauge._days_in_buckets(history.schedule, tuned.losing_days) and not is_general %}
    {% if (side >= 0 or may_lose) and steps and tidegauge._is_usual(series, change, history, steps) %}
        {% do return("usual") %}
    {% endif %}

    {% set is_young = change.age < tidegauge._days_in_buckets(history.schedule, tuned.filling_days) %}
    {% set may_be_filling = is_young and side >= 0 and not history.is_known %}
    {% if may_be_filling and not (is_general or change.is_standing) %} {% do return("filling") %} {% endif %}
    {% set is_reported = series.rewrites in ["warn", "fail"] or series.rewrites == "pass" and change.is_emptied %}
    {% set is_other_way = known.direction == {1: "drop", -1: "spike"}.get(side) %}
    {% do return("restated" if is_reported and not is_other_way else "unwatched") %}
{% endmacro %}


{# Whether a `change` is at most twice what the usual `steps` add up to, since the age of its reference. #}
{% macro _is_usual(series, change, history, steps) %}
    {% if change.now is none %} {% do return(false) %} {% endif %}
    {% set schedule, taken = history.schedule, [] %}
    {% for age in range(change.age, [change.then_age, change.age - 1] | min, 0 - schedule.step) %}
        {% set week = steps.get(age if age < history["oldest_age"] else history["oldest_age"]) %}
        {% do taken.extend([week[loop.index0 % schedule["week"]]] if week else []) %}
    {% endfor %}
    {% set larger = 1 if series.kind == "share" else [change.now | abs, change.then | abs] | max %}
    {% do return(tidegauge._history_tuning().usual_factor * taken | sum >= (change.now - change.then) | abs / larger) %}
{% endmacro %}


{# Whether a changed bucket was repaired. It must have moved at least halfway toward what its weekday has in the weeks
   around it. If the bucket was flagged, any move in that direction counts; and its shares and values may move either
   way, since they are judged again.

   Some tables usually get a `late_batch` of some share. There, a bucket that is under three weeks old may grow to the
   most that its weekday has had, or by one such batch if that is too small to fail. #}
{% macro _is_repair(series, change, known, late_batch) %}
    {% if change.now is none %} {% do return(false) %} {% endif %}
    {% set at, schedule, tuned = change.bucket - known.oldest, known.history.schedule, tidegauge._history_tuning() %}
    {% set reach = tuned.weeks_around * schedule.week * schedule.step %}
    {% set first = [at - reach, 0] | max %}
    {% set around = [] %}
    {% for amount in known.stored[first:at + reach + 1] %}
        {% do around.append(known["references"].get(known["oldest"] + first + loop.index0, amount)) %}
    {% endfor %}
    {% set others = tidegauge._same_weekdays(around, at - first, schedule) %}
    {% if not others or change.was_flagged and series.kind in ["share", "value"] %}
        {% do return(change.was_flagged) %}
    {% elif late_batch and change.age < tidegauge._days_in_buckets(schedule, tuned.longest_wait_days) %}
        {% set is_one_batch = change.now - change.then <= late_batch * change.now and change.share < tuned.fail_share %}
        {% do return(is_one_batch or change.now <= (1 + tuned.matters_from["count"]) * others | max) %}
    {% endif %}
    {% set forecast = tidegauge._quantile(others) %}
    {% set left = (change.now - forecast) | abs * (1 if change.was_flagged else 2) %}
    {% do return(left < (change.then - forecast) | abs and not (change.is_emptied and forecast)) %}
{% endmacro %}
