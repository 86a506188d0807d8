"""Write the dashboards' JSON files: `python -m devtools.dashboards`."""

from devtools.dashboards.catalog import OUTPUT_DIRECTORY, render_files

for name, text in render_files().items():
    (OUTPUT_DIRECTORY / name).write_text(text, encoding="utf-8", newline="\n")
    print(OUTPUT_DIRECTORY / name)
