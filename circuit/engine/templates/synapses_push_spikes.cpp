{# synapses.cpp reads the spikes itself, so nothing is queued. The queue is made because Brian2 saves it at the end. #}
{% extends 'common_group.cpp' %}
{% block before_code %}
{{owner.name}}.prepare(1, 1, static_cast<float *>(nullptr), 0, nullptr, 0, 1.0);
{% endblock %}
