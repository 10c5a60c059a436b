/* reload LIBRARY DEVICE ROUNDS
 *
 * Opens a model's library, uses it from two threads and closes it, again and again. After each
 * round it prints what the process holds: allocations, mappings and open files.
 */
#include "snncc.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CALL(function) (__extension__(__typeof__(&(function))) dlsym(library, #function))

static void *library;
static const char *device;

/* NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the C library's names.
 */
void *__libc_calloc(size_t count, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

static long allocations;

static void *counted(void *memory) {
  __atomic_add_fetch(&allocations, memory != NULL, __ATOMIC_RELAXED);
  return memory;
}

void *calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void *malloc(size_t size) { return counted(__libc_calloc(1, size)); }
void *realloc(void *memory, size_t size) {
  return memory ? __libc_realloc(memory, size) : malloc(size);
}
int posix_memalign(void **memory, size_t alignment, size_t size) {
  *memory = counted(__libc_memalign(alignment, size));
  return *memory ? 0 : ENOMEM;
}
void free(void *memory) {
  __atomic_sub_fetch(&allocations, memory != NULL, __ATOMIC_RELAXED);
  __libc_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming) */

static void require(int holds) {
  if (!holds) {
    fprintf(stderr, "failed: %s\n", library ? CALL(snncc_last_error)() : dlerror());
    exit(1);
  }
}

static void *use(void *unused) {
  static const uint8_t kInput[4096] = {1, 0, 1};
  snncc_model_options options = {sizeof(options), .weights_path = "absent", .device = device};
  const snncc_session_options threaded = {sizeof(threaded), .max_samples = 3, .threads = 3};
  const snncc_window window = {sizeof(window), .samples = 3, .steps = 2, .input = kInput};
  const snncc_survey *survey;
  snncc_model *model;
  snncc_session *session;
  float sums[256];

  require(CALL(snncc_model_load)(&options, &model) == SNNCC_ERROR_WEIGHTS);
  options.weights_path = NULL;
  require(CALL(snncc_survey_create)(&options, &survey) == SNNCC_OK);
  require(CALL(snncc_model_load)(&options, &model) == SNNCC_OK);
  require(CALL(snncc_session_create)(model, &threaded, &session) == SNNCC_OK);
  require(CALL(snncc_session_advance)(session, &window) == SNNCC_OK);
  require(CALL(snncc_session_read)(session, 3, sums) == SNNCC_OK);
  require(CALL(snncc_session_read)(session, 4, sums) == SNNCC_ERROR_ARGUMENT);
  CALL(snncc_survey_release)(survey);
  CALL(snncc_model_release)(model);
  CALL(snncc_session_release)(session);
  return unused;
}

static int countMappings(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int lines = 0;
  for (int next; (next = fgetc(maps)) != EOF;)
    lines += next == '\n';
  fclose(maps);
  return lines;
}

static int countOpenFiles(void) {
  DIR *folder = opendir("/proc/self/fd");
  int entries = 0;
  while (readdir(folder))
    ++entries;
  closedir(folder);
  return entries;
}

int main(int argc, char **argv) {
  require(argc == 4);
  device = argv[2];
  for (long round = strtol(argv[3], NULL, 10); round > 0; --round) {
    pthread_t thread;
    library = dlopen(argv[1], RTLD_NOW);
    require(library != NULL);
    use(NULL);
    require(pthread_create(&thread, NULL, use, NULL) == 0 && pthread_join(thread, NULL) == 0);
    dlclose(library);
    /* A library that stayed loaded would leak nothing either. */
    library = dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD);
    require(library == NULL);
    printf("%ld %d %d\n", allocations, countMappings(), countOpenFiles());
  }
  return 0;
}
