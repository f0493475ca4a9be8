{# What `column_anomaly` and `metrics` measure of a bucket is a mapping of each series' name to its amount, as the store
   holds it. #}

{# By name, a list of amounts for each bucket of a span: those that were `read`, and else the stored ones of a
   `reading`. A table may keep less than the look-back, so what is older than its first row stays as it was last
   unflagged. `names` are those wanted; each is none where a bucket lacks it. #}
{% macro _amount_lists(read, reading, span, names) %}
    {% set blank, listed, fresh = dict.fromkeys(names), [], dict.fromkeys(reading.fresh) %}
    {% set first = read | min if read and not reading.is_foreign else span.oldest %}
    {% for bucket in tidegauge._range(span.oldest, span.last + 1) %}
        {% set is_dropped = bucket < first and bucket < span["last"] - 2 and reading["is_whole"] %}
        {% set own = dict((reading["stored"] if is_dropped or bucket not in fresh else read).get(bucket, {})) %}
        {% for name, change in (reading["changed"].get(bucket, {}).items() if is_dropped else []) %}
            {% do own.update({name: change[0]}) %}
        {% endfor %}
        {% do listed.append((dict(blank, **own).values() | list)[:blank | length] | list) %}
    {% endfor %}
    {% do return(dict(zip(blank | list, zip(*listed) | map("list") | list))) %}
{% endmacro %}


{# The names in what was `read`, and in the stored buckets. #}
{% macro _measured_names(read, reading) %}
    {% set names = {} %}
    {% for own in reading.stored.values() | list + read.values() | list %} {% do names.update(own) %} {% endfor %}
    {% do return(names | list) %}
{% endmacro %}


{# Such a list as counts, which are 0 where there is none. #}
{% macro _counts(amounts) %} {% do return(amounts | map("default", 0, true) | list) %} {% endmacro %}
