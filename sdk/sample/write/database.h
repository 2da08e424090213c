/* An SQLite database built in memory. Its statements are ours and it touches no file, so a failure
 * is a bug or exhausted memory, and aborts. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct Database Database;

typedef struct {
  enum {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT
  } type;
  int64_t integer;
  double real;
  const char *text;
} Value;

#define DB_NULL ((Value){ VALUE_NULL })
#define DB_INT(value) ((Value){ VALUE_INTEGER, .integer = (value) })
#define DB_REAL(value) ((Value){ VALUE_REAL, .real = (value) })
#define DB_TEXT(value) ((Value){ VALUE_TEXT, .text = (value) })

Database *database_new (const char *schema);

/* Appends the database's file to @out and frees it. */
void database_finish (Database *self, GString *out);

void database_insert (Database *self, const char *table, const Value *values, size_t n_values);

/* Adds a row of Values, in the order of the table's columns. */
#define DB_INSERT(database, table, ...)                                                            \
  database_insert (database, table, (const Value[]){ __VA_ARGS__ },                                \
                   sizeof ((const Value[]){ __VA_ARGS__ }) / sizeof (Value))

/* The id of @text in STRING_IDS, which it is added to if new. */
Value database_string (Database *self, const char *text);
