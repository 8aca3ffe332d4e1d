{# USES_VARIABLES { N } #}
{# ALLOWS_SCALAR_WRITE #}
{% extends 'common_group.cpp' %}
{% block maincode %}
{% from 'blocks.cpp' import over_cells %}
const size_t _vectorisation_idx = -1;
{{scalar_code|autoindent}}
{% call over_cells(constant_or_scalar('N', variables['N']), vector_code, codeobj_name) %}{% endcall %}
{% endblock %}
