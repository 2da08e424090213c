/* Memory that lives until map or reduce returns, so nothing needs freeing or checking. */
#ifndef MSPROF_LIB_MEMORY_H
#define MSPROF_LIB_MEMORY_H

#include <msprof/plugin.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroed, and never NULL. */
void *msp_alloc (MspRun *run, size_t count, size_t item_size);
#define MSP_NEW(run, Type, count) ((Type *)msp_alloc ((run), (count), sizeof (Type)))

/* Gives memory back early, as a reduce that walks thousands of profiles should. */
void msp_free (MspRun *run, void *memory);

/* A growing array: `MSP_VEC (Gap) gaps = { 0 }; MSP_PUSH (run, &gaps, gap);` */
#define MSP_VEC(Type)                                                                              \
  struct {                                                                                         \
    Type *items;                                                                                   \
    size_t count;                                                                                  \
    size_t capacity;                                                                               \
  }

/* The value must not refer to the array's own items, which may move. */
#define MSP_PUSH(run, vec, ...)                                                                    \
  ((vec)->items = (__typeof__ ((vec)->items))msp_reserve ((run), (vec)->items, (vec)->count + 1,   \
                                                          &(vec)->capacity, sizeof *(vec)->items), \
   (void)((vec)->items[(vec)->count] = (__VA_ARGS__)), (void)(vec)->count++)

/* Returns @items, moved if need be, with room for @count. */
void *msp_reserve (MspRun *run, void *items, size_t count, size_t *capacity, size_t item_size);

/* A stable sort, so that results do not depend on the C library. */
void msp_sort (MspRun *run, void *items, size_t count, size_t item_size,
               int (*compare) (const void *, const void *));

#define MSP_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define MSP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MSP_MAX(a, b) ((a) > (b) ? (a) : (b))

#ifdef __cplusplus
}
#endif

#endif
