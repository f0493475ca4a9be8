{# The hook's `results` as plain values: the `builds` of models, seeds and snapshots, our `tests`, and the `others`,
   with all that was skipped. It `has_trouble` if any did not pass. `masked` has, by id, each message that quoted a var.

   dbt may reuse a test's last result. If it compiled the test first, that judged the table, and its own findings stand.
   If not, the test is no pass: it is only named in `reused`. #}
{% macro _plain_results(results) %}
    {% set found = {"builds": [], "tests": [], "others": [], "reused": [], "masked": {}, "has_trouble": false} %}
    {% set secrets = tidegauge._secrets() %}
    {% for result in results %}
        {% set node = result.node %}
        {% set is_ours = node.test_metadata and node.test_metadata.namespace == "tidegauge" %}
        {% set status = tidegauge._judged_status(result) if is_ours else result.status | string | lower %}
        {% if status in ["no-op", "reused"] %}
            {% do found.reused.extend([node.name] if is_ours else []) %} {% continue %}
        {% endif %}
        {% set message = result.message | string if result.message else none %}
        {% set masked = tidegauge._masked(message, secrets) if message and secrets else message %}
        {% if masked != message %} {% do found.masked.update({node.unique_id: masked}) %} {% endif %}
        {% set message = masked and masked | truncate(4000, true, leeway=0) %}
        {% set is_built = node.resource_type in ["model", "seed", "snapshot"] %}
        {% set is_aside = node.resource_type in ["operation", "exposure", "saved_query"]
            or is_built and (node.config.materialized == "ephemeral" or node.package_name == "tidegauge") %}
        {% set plain = {
            "id": node.unique_id, "status": "error" if status in ["runtime error", "partial success"] else status,
            "message": message
        } %}
        {% if status not in ["pass", "success"] and not is_aside %}
            {% do found.update(has_trouble=true) %}
            {% set is_test = node.resource_type in ["test", "unit_test"] and node.depends_on.nodes %}
            {% do plain.update(node_id=tidegauge._tested_node_id(node) if is_test else node.unique_id) %}
        {% endif %}
        {% if status == "skipped" or not (is_built or is_ours) %}
            {% if not is_aside %} {% do found.others.append(plain) %} {% endif %}
        {% elif is_built %}
            {% if not is_aside %}
                {% set starts = result.timing | map(attribute="started_at") | select | list %}
                {% do found.builds.append({
                    "node_id": node.unique_id, "database": node.database, "schema": node.schema, "status": status,
                    "started": (
                        (starts | min if starts else run_started_at) | string | replace("T", " ") | replace("Z", "")
                    ).split("+")[0][:26],
                    "seconds": result.execution_time,
                    "rows_affected": (result.adapter_response or {}).get("rows_affected") | string | int(-1),
                    "full_refresh": node.config.materialized == "incremental"
                        and tidegauge._is_full_refresh(node.unique_id),
                    "message": message, "sql": tidegauge._sql_digests(node)
                }) %}
            {% endif %}
        {% else %}
            {% do found.tests.append({
                "id": node.unique_id, "name": node.name, "kind": node.test_metadata.name,
                "node_id": tidegauge._tested_node_id(node), "status": status,
                "failures": result.failures | round | int if result.failures is number and result.failures >= 0
                    else none,
                "message": message
            }) %}
        {% endif %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{% macro _judged_status(result) %}
    {% set status, outcome = result.status | string | lower, tidegauge._memory().outcomes.get(result.node.unique_id) %}
    {% if status in ["no-op", "reused"] and outcome %}
        {% do return(outcome.findings[0].level if outcome.findings else "pass") %}
    {% endif %}
    {% do return("reused" if status == "pass" and not outcome else status) %}
{% endmacro %}


{# A digest of a node's SQL as it is written, and one as it was compiled, which a macro or a var changes too. The second
   leaves out the invocation's id and all dates and times. dbt 2 shows a hook only the first, and a seed has neither. #}
{% macro _sql_digests(node) %}
    {% if node.resource_type == "seed" %} {% do return(none) %} {% endif %}
    {% set compiled = (node.compiled_code or "") | replace(invocation_id, "") %}
    {% set timeless = modules.re.sub("\\d{4}-\\d\\d-\\d\\d([ T][\\d:.+]+)?", "", compiled) %}
    {% set digests = [] %}
    {% for text in [node.raw_code or ""] + ([timeless] if timeless else []) %}
        {% do digests.append(local_md5(text.split() | join(" "))[:10]) %}
    {% endfor %}
    {% do return(digests | join(" ")) %}
{% endmacro %}


{# Any value in `--vars` may be a password, which an error may quote. These are the texts in a `value` that may be one,
   by the rule of python/tidegauge/artifacts/secrets.py. #}
{% macro _var_values(value) %}
    {% if value is string or value is integer %}
        {% set text = (value | string).split() | join(" ") %}
        {% do return([text] if text[5:] and not modules.re.search("^\\d{4}-\\d\\d-\\d\\d[\\d :T]*$", text) else []) %}
    {% endif %}
    {% set found = [] %}
    {% for one in (value if value is iterable else [])
        if not (value is mapping and "tidegauge_" == (one | string)[:10]) %}
        {% do found.extend(tidegauge._var_values(value[one] if value is mapping else one)) %}
    {% endfor %}
    {% do return(found) %}
{% endmacro %}


{% macro _secrets() %}
    {% do return(tidegauge._var_values(invocation_args_dict.get("vars") or {})) %}
{% endmacro %}


{% macro _masked(text, secrets) %}
    {% set masked = namespace(text=text) %}
    {% for secret in secrets | sort(reverse=true, case_sensitive=true) %}
        {% set masked.text = masked.text | replace(secret, "*****") %}
    {% endfor %}
    {% do return(masked.text) %}
{% endmacro %}
