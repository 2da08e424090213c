#include "notebook.h"

#include "tables/json-writer.h"

static const char setup_code[] =
    "import pandas\n"
    "\n"
    "\n"
    "def chart(table: pandas.DataFrame, label: str, value: str, count: int = 20) -> None:\n"
    "    largest = table.nlargest(count, value).iloc[::-1]\n"
    "    largest.plot.barh(x=label, y=value, title=value, legend=False)";

static void
put_cell (JsonWriter *json, const char *type, const char *source)
{
  json_open (json, NULL, '{');
  json_put_text (json, "cell_type", type);
  json_put_literal (json, "metadata", "{}");
  json_put_text (json, "source", source);
  if (msp_equals (type, "code"))
    {
      json_put_literal (json, "execution_count", "null");
      json_put_literal (json, "outputs", "[]");
    }
  json_close (json, '}');
}

static void
put_section (JsonWriter *json, const NotebookSection *section)
{
  MspRun *run = json->run;

  put_cell (json, "markdown", msp_format (run, "## %s", section->title));
  put_cell (
      json, "code",
      msp_format (run, "table: pandas.DataFrame = pandas.read_csv('%s')\ntable", section->file));
  if (section->chart_label != NULL)
    put_cell (
        json, "code",
        msp_format (run, "chart(table, '%s', '%s')", section->chart_label, section->chart_value));
}

void
export_notebook (MspRun *run, const char *path, const char *title, const NotebookSection *sections,
                 size_t count)
{
  JsonWriter json = { run };

  json_open (&json, NULL, '{');
  json_put_literal (&json, "nbformat", "4");
  json_put_literal (&json, "nbformat_minor", "4");
  json_put_literal (&json, "metadata",
                    "{\"kernelspec\": {\"name\": \"python3\", \"display_name\": \"Python 3\"}}");
  json_open (&json, "cells", '[');
  put_cell (&json, "markdown",
            msp_format (run, "# %s\n\n%s", title,
                        run->host->text (run, "recipes.notebook-intro", NULL, 0)));
  put_cell (&json, "code", setup_code);
  for (size_t i = 0; i < count; i++)
    put_section (&json, &sections[i]);
  json_close (&json, ']');
  json_close (&json, '}');
  run->host->add_export (run,
                         &(MspExport){ sizeof (MspExport), MSP_EXPORT_BYTES, path,
                                       .bytes = json.buffer.text, .n_bytes = json.buffer.length });
}
