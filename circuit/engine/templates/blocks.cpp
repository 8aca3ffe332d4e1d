{# Run vector code over `size` cells, a block at a time, with that block's noise drawn beforehand. #}
{% macro over_cells(size, vector_code, name) %}
{% set code, draws = vectorise(vector_code, name) %}
static uint64_t _step = 0;
const int _size = {{size}}, _block = {{'circuit::BLOCK' if draws else '_size'}};
for (int _first = 0; _first < _size; _first += _block)
{
    {% for function, use in draws %}
    alignas(64) float _noise{{loop.index0}}[circuit::BLOCK];
    circuit::fill_{{function}}(_noise{{loop.index0}}, {circuit::seed(), {{use}}u, uint32_t(_first), _step});
    {% endfor %}
    const int _last = std::min(_size, _first + _block);
    // Cells are independent within a step, as Brian2's own OpenMP mode assumes.
    #ifdef __clang__
    #pragma clang loop vectorize(assume_safety)
    #else
    #pragma GCC ivdep
    #endif
    for (int _idx = _first; _idx < _last; _idx++)
    {
        const size_t _vectorisation_idx = _idx;
        {# Brian2's clip() compares as doubles and branches. -#}
        const auto _clip = [](auto x, decltype(x) low, decltype(x) high) { x = x < low ? low : x; return x > high ? high : x; };
        {{code|autoindent}}
        {{caller()}}
    }
}
_step++;
{% endmacro %}
