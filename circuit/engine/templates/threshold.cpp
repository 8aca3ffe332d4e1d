{# USES_VARIABLES { N } #}
{# Test every cell into a byte, without branches, then visit only the words of eight bytes that hold a spike. #}
{% extends 'common_group.cpp' %}
{% block maincode %}
{% from 'blocks.cpp' import over_cells %}
{% set _eventspace = get_array_name(eventspace_variable) %}
const size_t _vectorisation_idx = -1;
{{scalar_code|autoindent}}
constexpr int _words = (N + 7) / 8;
alignas(64) static uint64_t _crossed[_words];
static int32_t _busy[_words + 1];
{% call over_cells('N', vector_code, codeobj_name) %}reinterpret_cast<uint8_t *>(_crossed)[_idx] = _cond;{% endcall %}
int _busy_count = 0, _count = 0;
#pragma GCC unroll 8
for (int _word = 0; _word < _words; _word++)
{
    _busy[_busy_count] = _word;
    _busy_count += _crossed[_word] != 0;
}
for (int _k = 0; _k < _busy_count; _k++)
    for (uint64_t _bytes = _crossed[_busy[_k]]; _bytes; _bytes &= _bytes - 1)
        {{_eventspace}}[_count++] = 8 * _busy[_k] + __builtin_ctzll(_bytes) / 8;
{{_eventspace}}[N] = _count;
{% endblock %}
