/* Reading a model from a file, for the examples. A game would use its own assets. */
#include <stdio.h>
#include <stdlib.h>

#include "footwork.h"

/* Ends the program, with one line, if it cannot. */
static FootworkModel *load_or_exit(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
    void *bytes = size >= 0 && size < 1L << 30 && !fseek(file, 0, SEEK_SET) ? malloc((size_t)size + 1) : NULL;
    const char *error = "cannot be read";
    FootworkModel *model = NULL;
    if (bytes && fread(bytes, 1, (size_t)size, file) == (size_t)size)
        model = footwork_load(bytes, (size_t)size, &error);
    free(bytes);
    if (file) fclose(file);
    if (model) return model;
    fprintf(stderr, "%s: %s\n", path, error);
    exit(1);
}
