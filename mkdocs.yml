site_name: circuit
site_dir: site
use_directory_urls: false # so that the pages open from disk
strict: true
hooks: [docs/site_files.py]
watch: [results, README.md]
theme:
  name: readthedocs
  highlightjs: false # which would need the network
extra_css: [docs/site.css]
markdown_extensions: [pymdownx.superfences, { pymdownx.highlight: { noclasses: true } }]
validation:
  links: { anchors: warn }
  nav: { omitted_files: warn }
not_in_nav: results/*/
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: { warn_unknown_params: false, warnings: false }
            docstring_section_style: list
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            members_order: source
            filters: ["!^_"]
nav:
  - Home: README.md
  - Start here:
      - docs/concepts.md
      - docs/glossary.md
  - Tutorials:
      - docs/tutorials/first-session.md
      - docs/tutorials/own-data.md
      - docs/tutorials/experiment.md
      - docs/tutorials/selectivity.md
      - docs/tutorials/synthetic-recording.md
      - docs/tutorials/score-a-method.md
      - docs/tutorials/own-task.md
      - docs/tutorials/own-area.md
  - The models:
      - docs/models.md
      - docs/bandit.md
      - docs/pretraining.md
      - docs/circuit.md
      - docs/biophysical.md
      - docs/lifelike.md
      - docs/mechanisms.md
  - Running experiments:
      - docs/simulating.md
      - docs/measures.md
      - docs/sweeps.md
      - docs/cohorts.md
      - docs/power.md
  - Reading data:
      - docs/formats.md
      - docs/checks.md
      - docs/choosing.md
  - Analysing:
      - docs/fitting.md
      - docs/regressors.md
      - docs/statistics.md
      - docs/predictions.md
      - docs/ensembles.md
      - docs/two-step-units.md
      - docs/outputs.md
  - Programming:
      - docs/api.md
      - docs/extending.md
      - docs/engine.md
      - docs/architecture.md
  - Results: results/README.md
  - CHANGELOG.md
