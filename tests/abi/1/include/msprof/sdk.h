/* The plugin ABI together with the helper library, which is static and optional. */
#ifndef MSPROF_SDK_H
#define MSPROF_SDK_H

#include <msprof/lib/align.h>
#include <msprof/lib/chips.h>
#include <msprof/lib/emit.h>
#include <msprof/lib/group-hash.h>
#include <msprof/lib/index.h>
#include <msprof/lib/intervals.h>
#include <msprof/lib/kernel-classes.h>
#include <msprof/lib/memory.h>
#include <msprof/lib/query.h>
#include <msprof/lib/settings.h>
#include <msprof/lib/source.h>
#include <msprof/lib/stats.h>
#include <msprof/lib/text.h>
#include <msprof/lib/trees.h>
#include <msprof/lib/views.h>
#include <msprof/plugin.h>
#include <msprof/schema.h>

#endif
