/* The names of an archive's files, in UTF-8 whatever the archive's encoding and the locale. */
#pragma once

#include <archive_entry.h>
#include <glib.h>
#include <locale.h>

/* libarchive converts names to the thread's encoding, and drops those that it cannot. So a header
 * is read between this and uselocale () of what this returns. */
locale_t msp_enter_utf8_locale (void);

/* Starting with a slash, and without `..`. An entry that has no name is called by its @number. */
char *msp_entry_name_dup (struct archive_entry *entry, guint64 number);
