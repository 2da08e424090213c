#include "core/cli/plugin/symbols.h"

#include <link.h>
#include <string.h>

typedef ElfW (Ehdr) Header;
typedef ElfW (Shdr) Section;
typedef ElfW (Sym) Symbol;
typedef ElfW (Dyn) Dynamic;

typedef struct {
  const char *bytes;
  guint64 size_bytes;
} Span;

/* What toolchains add of their own accord, besides names that start with two underscores. */
static const char *const linker_symbols[] = {
  "_init", "_fini", "_edata", "_end", "_etext", "_bss_end__", "rust_eh_personality", NULL,
};

/* Empty if it does not lie within @whole. */
static Span
part_of (Span whole, guint64 offset, guint64 size_bytes)
{
  if (offset > whole.size_bytes || size_bytes > whole.size_bytes - offset)
    return (Span){ 0 };
  return (Span){ whole.bytes + offset, size_bytes };
}

static gboolean
read_item (Span array, guint64 index, void *item, gsize item_size)
{
  if (index >= array.size_bytes / item_size)
    return FALSE;
  memcpy (item, array.bytes + index * item_size, item_size);
  return TRUE;
}

static void
add_name (GPtrArray *list, Span names, guint64 offset)
{
  if (offset >= names.size_bytes)
    return;

  g_autofree char *name =
      g_strndup (names.bytes + offset, strnlen (names.bytes + offset, names.size_bytes - offset));

  if (!g_str_has_prefix (name, "__") && !g_strv_contains (linker_symbols, name))
    g_ptr_array_add (list, g_steal_pointer (&name));
}

static void
read_symbols (MspSymbols *self, Span table, Span names)
{
  Symbol symbol;

  for (guint64 i = 0; read_item (table, i, &symbol, sizeof symbol); i++)
    if (ELF64_ST_BIND (symbol.st_info) == STB_GLOBAL && symbol.st_shndx != SHN_ABS)
      add_name (symbol.st_shndx == SHN_UNDEF ? self->imported : self->exported, names,
                symbol.st_name);
}

static void
read_libraries (MspSymbols *self, Span table, Span names)
{
  Dynamic entry;

  for (guint64 i = 0; read_item (table, i, &entry, sizeof entry); i++)
    if (entry.d_tag == DT_NEEDED)
      add_name (self->libraries, names, entry.d_un.d_val);
}

gboolean
msp_symbols_read (MspSymbols *self, const char *path)
{
  g_autoptr (GMappedFile) mapped = g_mapped_file_new (path, FALSE, NULL);
  Header header;
  Section section;
  Section linked;

  *self = (MspSymbols){ g_ptr_array_new_with_free_func (g_free),
                        g_ptr_array_new_with_free_func (g_free),
                        g_ptr_array_new_with_free_func (g_free) };
  if (mapped == NULL)
    return FALSE;

  Span file = { g_mapped_file_get_contents (mapped), g_mapped_file_get_length (mapped) };

  if (!read_item (file, 0, &header, sizeof header) || memcmp (header.e_ident, ELFMAG, SELFMAG) != 0
      || header.e_shentsize != sizeof section)
    return FALSE;

  Span sections = part_of (file, header.e_shoff, header.e_shnum * sizeof section);

  for (guint i = 0; read_item (sections, i, &section, sizeof section); i++)
    {
      if (!read_item (sections, section.sh_link, &linked, sizeof linked))
        continue;

      Span table = part_of (file, section.sh_offset, section.sh_size);
      Span names = part_of (file, linked.sh_offset, linked.sh_size);

      if (section.sh_type == SHT_DYNSYM)
        read_symbols (self, table, names);
      else if (section.sh_type == SHT_DYNAMIC)
        read_libraries (self, table, names);
    }
  return self->exported->len > 0;
}

void
msp_symbols_clear (MspSymbols *self)
{
  g_clear_pointer (&self->exported, g_ptr_array_unref);
  g_clear_pointer (&self->imported, g_ptr_array_unref);
  g_clear_pointer (&self->libraries, g_ptr_array_unref);
}
