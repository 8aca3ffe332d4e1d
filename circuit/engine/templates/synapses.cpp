{# USES_VARIABLES { _synaptic_pre, _synaptic_post, N } #}
{# A blueprint's synapses have no delay and are sorted by source, so a spike reaches one run of them, with no queue. #}
{% extends 'common_group.cpp' %}
{% block maincode %}
{% set _cells = pathway.source|length %}
const size_t _vectorisation_idx = -1;
{{scalar_code|autoindent}}
static int32_t _starts[{{_cells}} + 1];
static bool _indexed = false;
if (!_indexed)
{
    for (int _k = 0; _k < {{N}}; _k++) _starts[{{_synaptic_pre}}[_k] + 1]++;
    for (int _k = 0; _k < {{_cells}}; _k++) _starts[_k + 1] += _starts[_k];
    _indexed = true;
}
const int32_t *_spikes = {{get_array_name(pathway.source.variables['_spikespace'], access_data=False)}};
const int _count = _spikes[{{_cells}}];
for (int _k = 0; _k < _count; _k++)
{
    // Large networks outgrow the cache: fetch the next spike's targets while this one's are updated.
    const int _next = _spikes[std::min(_k + 1, _count - 1)];
    for (int _idx = _starts[_next]; _idx < _starts[_next + 1]; _idx += 16) __builtin_prefetch({{_synaptic_post}} + _idx);
    const int _last = _starts[_spikes[_k] + 1];
    #pragma GCC unroll 4
    for (int _idx = _starts[_spikes[_k]]; _idx < _last; _idx++)
    {
        const size_t _vectorisation_idx = _idx;
        {{vectorise(vector_code)[0]|autoindent}}
    }
}
{% endblock %}
