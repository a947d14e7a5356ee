/* Reading a .footwork file, which footwork/engines writes and docs/reference/stored-files.md describes. Every size and
 * index is checked here, so that stepping need check none. */
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { ALIGNMENT = 64, NAME_BYTES = 56 };

typedef struct {
    char magic[8];
    uint32_t version, size, checksum;
} Header;

/* It fills one ALIGNMENT. Its values follow, padded to the next. */
typedef struct {
    char name[NAME_BYTES];
    uint32_t type, bytes;
} Record;

/* Where a record's values go in the model. A span's stay in the file. */
typedef struct {
    const char *name;
    size_t offset, item;
    int is_span;
} Field;

#include "fields.h"

static uint32_t crc32(const unsigned char *bytes, size_t size) {
    uint32_t table[256], crc = 0xFFFFFFFF;
    for (uint32_t index = 0; index < 256; index++) {
        table[index] = index;
        for (int bit = 0; bit < 8; bit++) table[index] = (table[index] >> 1) ^ (table[index] & 1 ? 0xEDB88320 : 0);
    }
    while (size--) crc = table[(crc ^ *bytes++) & 255] ^ (crc >> 8);
    return ~crc;
}

static int all_finite(const Record *record) {
    const float *floats = (const void *)(record + 1);
    const double *doubles = (const void *)(record + 1);
    int finite = 1;
    for (size_t at = 0; record->type == 'f' && at < record->bytes / 4; at++) finite &= isfinite(floats[at]) != 0;
    for (size_t at = 0; record->type == 'd' && at < record->bytes / 8; at++) finite &= isfinite(doubles[at]) != 0;
    return finite;
}

static int read_fields(RuntimeModel *model, const char *bytes, size_t size) {
    size_t at = ALIGNMENT;
    for (const Field *field = FIELDS; field < FIELDS + sizeof FIELDS / sizeof *FIELDS; field++) {
        if (at + ALIGNMENT > size) return 0;
        const Record *record = (const void *)(bytes + at);
        char *place = (char *)model + field->offset;
        at += ALIGNMENT;
        if (record->bytes > size - at || strncmp(record->name, field->name, NAME_BYTES) || !all_finite(record)) return 0;
        if (field->is_span ? record->bytes % field->item != 0 : record->bytes != field->item) return 0;
        Span span = {(int32_t)(bytes + at - place), (int32_t)(record->bytes / field->item)};
        memcpy(place, field->is_span ? (const char *)&span : bytes + at, field->is_span ? sizeof span : field->item);
        at += ((size_t)record->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    return 1;
}

static const char *refusal(const unsigned char *bytes, size_t size) {
    Header header;
    if (!bytes || size < sizeof header.magic || memcmp(bytes, "FOOTWORK", sizeof header.magic)) {
        return "is not a .footwork file";
    }
    if (size < ALIGNMENT) return "is cut short";
    memcpy(&header, bytes, sizeof header);
    if (header.version > FILE_VERSION) return "is from a newer Footwork; update the runtime";
    if (size < header.size) return "is cut short";
    if (size > header.size || size > INT32_MAX / 2 || !header.version) return "is damaged";
    if (header.checksum != crc32(bytes + ALIGNMENT, size - ALIGNMENT)) return "is damaged";
    return header.version < FILE_VERSION ? "is older; run `footwork export old.footwork -o new.footwork`" : NULL;
}

FootworkModel *footwork_load(const void *bytes, size_t size, const char **error) {
    const char *cause = refusal(bytes, size);
    FootworkModel *model = cause ? NULL : calloc(1, sizeof *model + ALIGNMENT + size);
    if (model) {
        char *copy = (char *)(model + 1);
        copy += -(uintptr_t)copy % ALIGNMENT;
        if (read_fields(&model->data, memcpy(copy, bytes, size), size) && model_is_sound(&model->data)) {
            model->character_size = lay_out(&model->data, NULL);
            model->vectors = fw_widest_vectors();
            return model;
        }
        free(model);
        cause = "is damaged";
    }
    if (error) *error = cause ? cause : "does not fit in memory";
    return NULL;
}

void footwork_free(FootworkModel *model) { free(model); }
int footwork_joint_count(const FootworkModel *model) { return model->data.rig.bones.count; }
int footwork_foot_count(const FootworkModel *model) { return model->data.controller.skeleton.legs.count; }
int footwork_style_count(const FootworkModel *model) { return model->data.styles.starts.count; }

int footwork_joint_parent(const FootworkModel *model, int joint) {
    return joint >= 0 && joint < footwork_joint_count(model) ? ITEMS(Bone, model->data.rig.bones)[joint].parent : -1;
}

int footwork_joint_node(const FootworkModel *model, int joint) {
    return joint >= 0 && joint < model->data.nodes.count ? ITEMS(int32_t, model->data.nodes)[joint] : -1;
}

static const char *name_at(const Names *names, int index) {
    int known = index >= 0 && index < names->starts.count;
    return known ? ITEMS(char, names->letters) + ITEMS(int32_t, names->starts)[index] : NULL;
}

const char *footwork_joint_name(const FootworkModel *model, int joint) { return name_at(&model->data.joints, joint); }
const char *footwork_node_name(const FootworkModel *model, int joint) { return name_at(&model->data.node_names, joint); }
int footwork_action_count(const FootworkModel *model) { return model->data.actions.takes.count; }
const char *footwork_action_name(const FootworkModel *model, int action) {
    return name_at(&model->data.action_names, action);
}

const char *footwork_style_name(const FootworkModel *model, int style) { return name_at(&model->data.styles, style); }
