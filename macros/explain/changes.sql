{# The findings on series whose past was restated: one for each run that first flagged any, which is one cause. Each of
   `restated` is [a Series, its changes as judge/history/changes.sql gives them]. The series with the most buckets
   leads, and the others are named. `word` is the test's macro (plan, series, summary) for a finding's own columns. #}
{% macro _change_findings(restated, plan, groups, word) %}
    {% set causes, findings = {}, [] %}
    {% for series, changes in restated %}
        {% set summary = tidegauge._change_summary(series, changes, plan.grid) %}
        {% do causes.setdefault(changes.restated | map(attribute="flagged_at") | min, []).append(summary) %}
    {% endfor %}
    {% for _, summaries in causes | dictsort %}
        {% set ordered = tidegauge._largest_first(summaries, "weight") | sort(attribute="level") | list %}
        {% set lead, series = ordered[0], ordered[0].series %}
        {% set own = word(plan, lead, ordered[1:] | list, groups) %}
        {% do findings.append(dict(
            {
                "level": lead.level, "reason": "rewritten", "series": series.group, "field": series.field,
                "bucket_start": lead["first"].start, "through": lead["last"].start, "observed": lead.now,
                "expected": lead.then
            },
            **dict(own, sentence=own.sentence ~ " If that is meant, run `tidegauge accept`.")
        )) %}
    {% endfor %}
    {% do return(findings) %}
{% endmacro %}


{# One series' restated buckets: how many, the `first` and the `last`, and what they had `then` and have `now`, which
   for a count is their sum and else their median. Only the table's own count or ratio fails, and not for days that are
   gone altogether, since that is how old rows are dropped. #}
{% macro _change_summary(series, changes, grid) %}
    {% set restated, amounts = changes.restated | sort(attribute="bucket") | list, {} %}
    {% for side in ["then", "now"] %}
        {% set own = restated | map(attribute=side) | reject("none") | list %}
        {% do amounts.update({side: own | sum if series.kind == "count" else tidegauge._quantile(own)}) %}
    {% endfor %}
    {% set shares = restated | map(attribute="share") | list %}
    {% set share = tidegauge._quantile(shares) if changes.is_general else shares | max %}
    {% set is_lost = series.kind == "count" and not amounts.now %}
    {% set may_fail = series.rewrites == "fail" and series.kind in ["count", "ratio"] and not is_lost %}
    {% do return({
        "series": series, "count": restated | length, "then": amounts.then, "now": amounts.now, "is_lost": is_lost,
        "share": share,
        "first": tidegauge._named_bucket(grid, restated[0].bucket), "is_general": changes.is_general,
        "last": tidegauge._named_bucket(grid, restated[-1].bucket),
        "is_unbroken": restated[-1].bucket - restated[0].bucket < restated | length,
        "level": "fail" if may_fail and share + 1e-9 >= tidegauge._history_tuning().fail_share else "warn",
        "weight": (1e15 if not series.name else 0) + (amounts.now - amounts.then) | abs if series.name == series.group
            else restated | length
    }) %}
{% endmacro %}


{# "84 past days were restated", and `how`; then the `others` that changed with it. #}
{% macro _restated_sentence(summary, how, others, grid, groups) %}
    {% set names, own = [], tidegauge._series_name("", summary.series, groups, true) %}
    {% for other in others %}
        {% do names.append(tidegauge._series_name("", other.series, groups, true)) %}
    {% endfor %}
    {% set names = names | reject("eq", own) | unique(case_sensitive=true) | list %}
    {% do return(
        (
            tidegauge._counted(summary["count"], "past " ~ grid.name) ~ " were" if summary["count"] > 1
                else summary["first"].name ~ " was"
        ) ~ " restated, " ~ how ~ "."
            ~ (" So " ~ ("were " if names[1:] else "was ") ~ tidegauge._some_names(names) ~ "." if names else "")
    ) %}
{% endmacro %}


{# "typically from 8.78 to 6.79; 23% lower", or for a share "from 2% NULL to 100%", where `what` is " NULL". #}
{% macro _from_and_to(summary, what="") %}
    {% set then, now, said = summary.then, summary.now, [] %}
    {% for number in [then, now] %}
        {% do said.append(
            "unknown" if number is none else tidegauge._percent(number) if summary.series.kind == "share"
                else tidegauge._number_name(tidegauge._significant(number, 3))
        ) %}
    {% endfor %}
    {% if summary.series.kind == "share" %} {% do return("from " ~ said[0] ~ what ~ " to " ~ said[1]) %} {% endif %}
    {% set factor = now / then if now and then else 0 %}
    {% set how = "" if factor <= 0 or (factor - 1) | abs < 0.005
        else "; " ~ tidegauge._number_name(tidegauge._significant(factor, 2)) ~ " times as large" if factor >= 1.995
        else "; 1/" ~ tidegauge._number_name(tidegauge._significant(1 / factor, 2)) ~ " of that" if factor <= 0.1005
        else "; " ~ tidegauge._percent((factor - 1) | abs) ~ (" higher" if now > then else " lower") %}
    {% do return(("typically " if summary["count"] > 1 else "") ~ "from " ~ said[0] ~ what ~ " to " ~ said[1] ~ how) %}
{% endmacro %}


{# A Series as a sentence names it: "orders.price (shop = a): magnitude". Without a `table`, and `briefly`, it is "price
   (shop = a)". #}
{% macro _series_name(table, series, groups, briefly=false) %}
    {% set labels = [series["group"] and tidegauge._group_label(series["group"], groups), series["slice"]] | select
        | list %}
    {% set subject = [table, series["field"] or briefly and series["measure"]] | select | join(".") %}
    {% set label = labels | join(", ") %}
    {% do return(
        (subject ~ " (" ~ label ~ ")" if subject and label else subject or label)
            ~ (": " ~ series["measure"] if series["measure"] and not briefly else "")
    ) %}
{% endmacro %}


{# The notices on what is not yet due. `due` has each unit of the `series` that is due on its own, and `last` is the
   newest bucket that could be. #}
{% macro _waiting_notices(series, due, last, grid, groups) %}
    {% set notices, rows, later = [], due[""], {} %}
    {% if rows.due < last %}
        {% do notices.append(
            "waiting for " ~ tidegauge._bucket_name(grid, rows.due + 1)
                ~ (" to " ~ tidegauge._bucket_name(grid, last) if rows.due + 1 < last else "")
                ~ ", whose rows usually come later."
        ) %}
    {% endif %}
    {% for one in (series if due | length > 1 else []) if one.unit in due and due[one.unit].due < rows.due %}
        {% set is_with_group = one.name != one.group and due[one.unit].due == due.get(one.group, rows).due %}
        {# Only the series of a day's hours has no name. #}
        {% set name = tidegauge._series_name("", one, groups, true) or "the count by hour" %}
        {% do later.update({} if is_with_group else {name: true}) %}
    {% endfor %}
    {% if later %}
        {% do notices.append(
            tidegauge._some_names(later | list) ~ (" are" if later | length > 1 else " is")
                ~ " judged later, as the newest "
                ~ grid.name ~ "s usually still change."
        ) %}
    {% endif %}
    {% do return(notices) %}
{% endmacro %}


{% macro _missed_load_finding(since, zone) %}
    {% do return({
        "level": "warn", "reason": "no_load",
        "sentence": "no row has arrived since the run of " ~ tidegauge._time_name(tidegauge._wall(zone, since), 16)
            ~ ", though some usually do by now."
    }) %}
{% endmacro %}


{# What `volume` says of restated rows: of the table's, with the groups that account for them, or else of a group's. #}
{% macro _word_restated_rows(plan, summary, others, groups) %}
    {% set rule, first, last, count = plan.rule, summary["first"], summary["last"], summary["count"] %}
    {% set then, now = tidegauge._amount_name(summary.then, rule), tidegauge._amount_name(summary.now, rule) %}
    {% set share = (summary.now - summary.then) | abs / summary.then | abs + 1e-9 if summary.then else 1 %}
    {% set ends = first.start[:16] ~ (" to " ~ last.start[:16] if count > 1 else "") %}
    {% if summary.is_lost and not summary.series.group %}
        {% set reason, sentence = "lost", "lost the rows of " ~ tidegauge._counted(count, plan.grid.name)
            ~ " that an earlier run saw (" ~ ends ~ ")." %}
    {% elif summary.is_general %}
        {% set reason, sentence = "rewritten", "history was rewritten: " ~ now ~ " " ~ rule.noun ~ " from " ~ ends
            ~ ", where an earlier run saw " ~ then ~ "; " ~ (
                "some " ~ plan.grid.name ~ "s have more and some fewer." if share < summary.share / 2
                else tidegauge._percent(share) ~ (" fewer." if summary.now < summary.then else " more.")
            ) %}
    {% else %}
        {% set which = first.name if count == 1 else first.name ~ " to " ~ last.name if summary.is_unbroken
            else tidegauge._counted(count, plan.grid.name) ~ " from " ~ first.name ~ " to " ~ last.name %}
        {% set reason, sentence = "changed", which ~ " had " ~ then ~ " " ~ rule.noun ~ " and now "
            ~ ("has " if count == 1 else "have ") ~ now ~ "." %}
    {% endif %}
    {% set named = [] %}
    {% for other in others[:3] %}
        {% do named.append(
            tidegauge._group_label(other.series.group, groups) ~ " went from "
                ~ tidegauge._amount_name(other.then, rule)
                ~ " to " ~ tidegauge._amount_name(other.now, rule)
        ) %}
    {% endfor %}
    {% set more = "; and " ~ (others | length - 3) ~ " more changed" if others[3:] else "" %}
    {% do return({
        "reason": reason, "score": share | float | round(6),
        "sentence": sentence ~ (
            (" Also, " if summary.series.group else " Of those, ") ~ named | join("; ") ~ more ~ "." if named else ""
        ),
        "observed": summary.now | float | round(2) if rule.summed else summary.now | round | int,
        "expected": summary.then | float | round(2) if rule.summed else summary.then | round | int
    }) %}
{% endmacro %}
