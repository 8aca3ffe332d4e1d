{# A source of noise for each draw in the code. #}
{% macro noise_sources(draws) %}
{% for name, kind in draws.items() %}
static circuit::Noise<{{kind}}> {{name}}_source(brian::_random_generators[0]);
{% endfor %}
{% endmacro %}

{# A loop over the cells of a block. Only where `independent` is the compiler told to take that on trust. #}
{% macro each_cell(independent) %}
{% if independent %}
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
{% endif %}
for (int _idx = _first; _idx < _first + _count; _idx++)
{% endmacro %}

{# Run vector code over `size` cells, a block at a time, with that block's noise and stages computed beforehand. #}
{% macro over_cells(size, vector_code, tuning, not_refractory=none, after_block='') %}
{{noise_sources(tuning.draws)}}
const int _size = {{size}}, _block = {{'circuit::BLOCK' if tuning.draws or tuning.stages or after_block else '_size'}};
for (int _first = 0; _first < _size; _first += _block)
{
    const int _count = std::min(_size - _first, _block);
    {% for name in tuning.draws %}
    const auto *{{name}}_block = {{name}}_source.take(_count);
    {% endfor %}
    {% for name, (kind, code) in tuning.stages.items() %}
    alignas(64) {{kind}} {{name}}_block[circuit::BLOCK];
    {{each_cell(true)}}
    {
        {{tuning.reads|join('\n')|autoindent}}
        {% for earlier in (tuning.stages|list)[:loop.index0] %}
        const auto {{earlier}} = {{earlier}}_block[_idx - _first];
        {% endfor %}
        {{name}}_block[_idx - _first] = {{code}};
    }
    {% endfor %}
    {% if tuning.refractory_stage %}
    {{each_cell(true)}}
        {{not_refractory}}[_idx] = {{tuning.refractory_stage}}_block[_idx - _first] <= 0;
    {% endif %}
    {{each_cell(tuning.pure)}}
    {
        const size_t _vectorisation_idx = _idx;
        {% for name in tuning.draws|list + tuning.stages|list %}
        const auto {{name}} = {{name}}_block[_idx - _first];
        {% endfor %}
        {{vector_code|autoindent}}
        {{caller()}}
    }
    {{after_block}}
}
{% endmacro %}
