/* The manual's page on the model's tables, made from their definition. */
#pragma once

/* Markdown. */
char *msp_sql_describe_schema (void);
