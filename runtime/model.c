/* Reading a .footwork file, written by footwork/engines (docs/reference/stored-files.md). Every size and index is
 * checked here, so that stepping need check none. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"

enum { VERSION = 1, ALIGNMENT = 64, NAME_BYTES = 56 };
enum { ANY = -1, MOST_BONES = 65536, MOST_SMALL = 1024 };

typedef struct {
    char magic[8];
    uint32_t version, size, checksum;
} Header;

/* It fills one ALIGNMENT. Its values follow, padded to the next. */
typedef struct {
    char name[NAME_BYTES];
    uint32_t type, bytes;
} Record;

typedef struct {
    const unsigned char *bytes;
    size_t size;
    const char *prefix; /* of the names that are asked for */
    size_t found;       /* values in the last record */
    int failed;         /* from then on, every record is NULL and every number its lowest */
} Reader;

static uint32_t crc32(const unsigned char *bytes, size_t size) {
    uint32_t table[256], crc = 0xFFFFFFFF;
    for (uint32_t index = 0; index < 256; index++) {
        table[index] = index;
        for (int bit = 0; bit < 8; bit++) table[index] = (table[index] >> 1) ^ (table[index] & 1 ? 0xEDB88320 : 0);
    }
    while (size--) crc = table[(crc ^ *bytes++) & 255] ^ (crc >> 8);
    return ~crc;
}

static void require(Reader *reader, int holds) { reader->failed |= !holds; }

static const void *find(Reader *reader, const char *name, uint32_t type, size_t width, int64_t count) {
    size_t prefix = strlen(reader->prefix);
    reader->found = 0;
    for (size_t at = ALIGNMENT; !reader->failed && at + ALIGNMENT <= reader->size;) {
        const Record *record = (const Record *)(reader->bytes + at);
        at += ALIGNMENT;
        if (record->bytes > reader->size - at) break;
        if (!strncmp(record->name, reader->prefix, prefix) &&
            !strncmp(record->name + prefix, name, NAME_BYTES - prefix)) {
            if (record->type != type || (count != ANY && (int64_t)record->bytes != count * (int64_t)width)) break;
            reader->found = record->bytes / width;
            return reader->bytes + at;
        }
        at += ((size_t)record->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
    reader->failed = 1;
    return NULL;
}

static const void *floats(Reader *reader, const char *name, int64_t count) {
    const float *values = find(reader, name, 'f', sizeof *values, count);
    for (size_t index = 0; index < reader->found; index++) require(reader, isfinite(values[index]));
    return values;
}

static const double *doubles(Reader *reader, const char *name, int64_t count) {
    const double *values = find(reader, name, 'd', sizeof *values, count);
    for (size_t index = 0; index < reader->found; index++) require(reader, isfinite(values[index]));
    return values;
}

static const void *integers(Reader *reader, const char *name, int64_t count, int lowest, int highest) {
    const int32_t *values = find(reader, name, 'i', sizeof *values, count);
    for (size_t index = 0; index < reader->found; index++) {
        require(reader, values[index] >= lowest && values[index] <= highest);
    }
    return values;
}

static int integer(Reader *reader, const char *name, int lowest, int highest) {
    const int32_t *value = integers(reader, name, 1, lowest, highest);
    return reader->failed ? lowest : *value;
}

static float one_float(Reader *reader, const char *name) {
    const float *value = floats(reader, name, 1);
    return value ? *value : 0;
}

static double one_double(Reader *reader, const char *name) {
    const double *value = doubles(reader, name, 1);
    return value ? *value : 0;
}

static const int32_t *parents(Reader *reader, int count) {
    const int32_t *values = integers(reader, "parents", count, -1, count);
    for (int joint = 0; joint < count && !reader->failed; joint++) {
        require(reader, values[joint] < joint && (values[joint] >= 0) == (joint > 0));
    }
    return values;
}

/* Each begins at a joint that is there, even an empty one. */
static const void *subtrees(Reader *reader, const char *name, int count, int joints) {
    const Subtree *values = integers(reader, name, 2 * count, 0, joints);
    for (int index = 0; index < count && !reader->failed; index++) require(reader, values[index].first < joints);
    return values;
}

static Skeleton read_skeleton(Reader *reader, const char *prefix) {
    Skeleton skeleton;
    reader->prefix = prefix;
    skeleton.joints = integer(reader, "joints", 1, MOST_JOINTS);
    skeleton.legs = integer(reader, "legs", 2, MOST_LEGS);
    skeleton.parents = parents(reader, skeleton.joints);
    skeleton.offsets = floats(reader, "offsets", 3 * skeleton.joints);
    skeleton.leg =
        subtrees(reader, "leg_joints", skeleton.legs * (int)(sizeof(LegJoints) / sizeof(Subtree)), skeleton.joints);
    skeleton.shape = floats(reader, "leg_shapes", skeleton.legs * (int)(sizeof(LegShape) / sizeof(float)));
    skeleton.leg_length = one_float(reader, "leg_length");
    skeleton.give = one_float(reader, "give");
    skeleton.easy = one_float(reader, "easy");
    for (int leg = 0; leg < skeleton.legs && !reader->failed; leg++) {
        require(reader, skeleton.leg[leg].toe.first > 0); /* it has a parent */
    }
    return skeleton;
}

static void read_layers(Reader *reader, const char *prefix, Layer *layers, int inputs, int outputs, int experts) {
    static const char *const names[LAYERS] = {"0", "1", "2"};
    reader->prefix = prefix;
    int hidden = integer(reader, "hidden", 1, MOST_WIDTH);
    for (int index = 0; index < LAYERS; index++) {
        Layer *layer = &layers[index];
        layer->inputs = index ? hidden : inputs;
        layer->outputs = index < LAYERS - 1 ? hidden : outputs;
        layer->experts = experts;
        int64_t padded = (layer->outputs + PANEL - 1) / PANEL * PANEL;
        layer->weights = floats(reader, names[index], padded * experts * (layer->inputs + 1));
    }
}

static void read_trajectory(Reader *reader, FootworkModel *model) {
    Constants *k = &model->k;
    reader->prefix = "";
#define X(name) k->name = one_float(reader, #name);
    FLOAT_CONSTANTS(X)
#undef X
#define X(name) k->name = one_double(reader, #name);
    DOUBLE_CONSTANTS(X)
#undef X
    /* These bound the loops over time and over a blur. */
    require(reader, k->dt >= 1e-3 && k->scale >= 1e-3 && k->scale <= 1e3 && k->blur_reach >= 0);
    require(reader, k->longest_step >= 0 && k->longest_step <= 1e3 && k->rounding > 0 && k->rounding < 1);
    model->stages = integer(reader, "stages", 1, MOST_STAGES);
    model->moves = integer(reader, "moves", 1, MOST_MOVES);
    model->gaits = integer(reader, "gaits", 0, MOST_SMALL);
    model->styles = integer(reader, "styles", 0, MOST_SMALL);
    model->probes = integer(reader, "probes", 0, MOST_SMALL);
    model->jump_marks = integer(reader, "jump_marks", 0, MOST_SMALL);
    model->jump_waits = integer(reader, "jump_waits", 0, 1);
    model->settling_steps = integer(reader, "settling_steps", 2, MOST_SMALL);
    model->shares = doubles(reader, "shares", channel_count(model));
    model->forecasts = doubles(reader, "forecasts", 3 * model->moves * (model->stages + 1));
    model->gait_numbers = integers(reader, "gait_numbers", model->gaits, 0, MOST_SMALL);
    model->probe_places = floats(reader, "probe_places", 2 * model->probes);
    model->lean_table = floats(reader, "lean_table", 2 * model->moves * 2 * (model->moves - 1));
    model->shin_foresight = floats(reader, "shin_foresight", 2);
}

static void read_network(Reader *reader, FootworkModel *model) {
    int feet = FOOT_VALUES * model->skeleton.legs, moves = model->moves, joints = model->skeleton.joints;
    reader->prefix = "input/";
    int controls = model->input.controls = integer(reader, "controls", 0, MOST_WIDTH - feet);
    model->input.travel = integer(reader, "travel", 0, controls - 2 * moves);
    model->input.turns = integer(reader, "turns", 0, controls - moves);
    model->input.speeds = integer(reader, "speeds", 0, controls - moves);
    model->input.moving = integer(reader, "moving", 0, controls - moves);
    model->input.heights = integer(reader, "heights", 0, controls - (moves - 1 + model->probes));
    model->input.gaits = integer(reader, "gaits", 0, controls - model->gaits);
    model->input.leans = integer(reader, "leans", -1, controls - 2 * (moves - 1));
    model->input.styles = integer(reader, "styles", 0, controls - model->styles);
    model->input.jump = integer(reader, "jump", 0, controls - model->jump_marks);
    model->input_mean = floats(reader, "mean", controls + feet);
    model->input_scale = floats(reader, "scale", controls + feet);

    reader->prefix = "pose/";
    model->turned = integer(reader, "turned", 1, joints);
    model->translated = integer(reader, "translated", 0, joints);
    model->leaders = integers(reader, "leaders", joints, 0, model->turned - 1);
    model->translations = integers(reader, "translations", joints, -1, model->translated - 1);
    int pose = 3 + 4 * model->turned + 3 * model->translated;
    model->idles = integer(reader, "idles", 0, MOST_SMALL);
    model->idle = floats(reader, "idle", model->idles * pose);
    model->idle_periods = doubles(reader, "idle_periods", model->idles);
    model->idle_phases = doubles(reader, "idle_phases", model->idles);

    reader->prefix = "output/";
    int outputs = model->output.count = integer(reader, "count", 1, MOST_WIDTH);
    model->output.feet = integer(reader, "feet", 0, outputs - feet);
    model->output.pose = integer(reader, "pose", 0, outputs - pose);
    model->output.phase_rate = integer(reader, "phase_rate", 0, outputs - 1);
    model->output.standing = integer(reader, "standing", 0, outputs - 1);
    model->output.contact = integer(reader, "contact", 0, outputs - 1 - (feet - FOOT_VALUES));
    model->output_mean = floats(reader, "mean", outputs);
    model->output_scale = floats(reader, "scale", outputs);
    model->standing_feet = floats(reader, "standing_feet", feet);
    model->feet_range = floats(reader, "feet_range", 2 * feet);

    reader->prefix = "";
    int experts = integer(reader, "experts", 1, MOST_EXPERTS);
    model->has_phase = integer(reader, "has_phase", 0, 1);
    read_layers(reader, "network/", model->network, controls + feet, outputs, experts);
    if (!model->has_phase) read_layers(reader, "gate/", model->gate, controls + feet, experts, 1);
}

static Hull read_hull(Reader *reader, const char *prefix, int joints) {
    Hull hull;
    reader->prefix = prefix;
    hull.joints = integers(reader, "joints", ANY, 0, joints - 1);
    hull.count = (int)reader->found;
    hull.offsets = floats(reader, "offsets", 3 * (int64_t)hull.count);
    return hull;
}

static void read_retargeter(Reader *reader, const Skeleton *own, Retargeter *retargeter) {
    static const char *const soles[MOST_LEGS] = {"sole0/", "sole1/", "sole2/", "sole3/"};
    reader->prefix = "retarget/";
    retargeter->body = *own;
    if (!(retargeter->fits = integer(reader, "fits", 0, 1))) return;
    retargeter->source = read_skeleton(reader, "source/");
    retargeter->body = read_skeleton(reader, "body/");
    int joints = retargeter->body.joints, legs = own->legs;
    require(reader, retargeter->source.joints == own->joints && retargeter->source.legs == legs);
    require(reader, retargeter->body.legs == legs && legs % 2 == 0);
    reader->prefix = "retarget/";
    retargeter->own_motion = integer(reader, "own_motion", 0, joints == own->joints);
    retargeter->arms = integer(reader, "arms", 0, 2);
    retargeter->arm = subtrees(reader, "arm_joints", 2 * retargeter->arms, joints);
    retargeter->spreads = floats(reader, "spreads", 4 * retargeter->arms);
    retargeter->sources = integers(reader, "sources", joints, 0, own->joints - 1);
    retargeter->reversed = integers(reader, "reversed", legs, 0, 1);
    for (int leg = 0; leg < legs && !reader->failed; leg++) retargeter->reverses |= retargeter->reversed[leg];
    retargeter->from_usual = floats(reader, "from_usual", 4 * own->joints);
    retargeter->bends = floats(reader, "bends", 4 * joints);
    retargeter->stances = floats(reader, "stances", 3 * legs);
    for (int leg = 0; leg < legs; leg++) retargeter->soles[leg] = read_hull(reader, soles[leg], joints);
    retargeter->belly = read_hull(reader, "belly/", joints);
}

static void read_rig(Reader *reader, FootworkModel *model) {
    Rig *rig = &model->rig;
    int bone = sizeof(Bone) / sizeof(float);
    reader->prefix = "rig/";
    rig->count = integer(reader, "joints", 1, MOST_BONES);
    rig->parents = parents(reader, rig->count);
    rig->leaders = integers(reader, "leaders", rig->count, -1, model->retargeter.body.joints - 1);
    rig->bones = floats(reader, "bones", bone * rig->count);
    rig->above = floats(reader, "above", bone);
    rig->names = find(reader, "names", 'b', 1, ANY);
    size_t letters = reader->found;
    require(reader, letters > 0 && letters < INT_MAX && !rig->names[letters - 1]);
    if (reader->failed) return;
    rig->name_starts = integers(reader, "name_starts", rig->count + model->styles, 0, (int)letters - 1);

    Reference *reference = &model->reference;
    reader->prefix = "reference/";
    reference->frames = integer(reader, "frames", 1, MOST_SMALL);
    reference->width = integer(reader, "width", 2, MOST_SMALL);
    reference->commands = doubles(reader, "commands", 6 * reference->frames);
    reference->positions = doubles(reader, "positions", 3 * rig->count);
    reference->heights = floats(reader, "heights", reference->width * reference->width);
    reference->cell = one_double(reader, "cell");
}

static const char *refusal(const unsigned char *bytes, size_t size) {
    Header header;
    if (!bytes || size < sizeof header.magic || memcmp(bytes, "FOOTWORK", sizeof header.magic)) {
        return "is not a .footwork file";
    }
    if (size < ALIGNMENT) return "is cut short";
    memcpy(&header, bytes, sizeof header);
    if (header.version > VERSION) return "is from a newer Footwork; update the runtime";
    if (size < header.size) return "is cut short";
    int sound = header.version && size == header.size && header.checksum == crc32(bytes + ALIGNMENT, size - ALIGNMENT);
    return sound ? NULL : "is damaged";
}

FootworkModel *footwork_load(const void *bytes, size_t size, const char **error) {
    const char *cause = refusal(bytes, size);
    FootworkModel *model = cause ? NULL : calloc(1, sizeof *model + ALIGNMENT + size);
    if (model) {
        unsigned char *copy = (unsigned char *)(model + 1);
        copy += -(uintptr_t)copy % ALIGNMENT;
        Reader reader = {memcpy(copy, bytes, size), size, "", 0, 0};
        read_trajectory(&reader, model);
        model->skeleton = read_skeleton(&reader, "skeleton/");
        read_network(&reader, model);
        read_retargeter(&reader, &model->skeleton, &model->retargeter);
        read_rig(&reader, model);
        model->wide_vectors = fw_has_wide_vectors();
        if (!reader.failed) return model;
        free(model);
        cause = "is damaged";
    }
    if (error) *error = cause ? cause : "does not fit in memory";
    return NULL;
}

void footwork_free(FootworkModel *model) { free(model); }
int footwork_joint_count(const FootworkModel *model) { return model->rig.count; }
int footwork_foot_count(const FootworkModel *model) { return model->skeleton.legs; }
int footwork_style_count(const FootworkModel *model) { return model->styles; }

int footwork_joint_parent(const FootworkModel *model, int joint) {
    return joint >= 0 && joint < model->rig.count ? model->rig.parents[joint] : -1;
}

const char *footwork_joint_name(const FootworkModel *model, int joint) {
    return joint >= 0 && joint < model->rig.count ? model->rig.names + model->rig.name_starts[joint] : NULL;
}

const char *footwork_style_name(const FootworkModel *model, int style) {
    const Rig *rig = &model->rig;
    return style >= 0 && style < model->styles ? rig->names + rig->name_starts[rig->count + style] : NULL;
}
