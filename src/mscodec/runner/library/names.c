/* The two dictionaries. They stay in memory, because each new journal begins with them. */
#include "npu.h"

/* A dictionary's line holds no more. */
enum { LONGEST_NAME = 1 << 20 };

struct name {
    /* In order of first use; and the other names of this key. */
    struct name *next, *same_key;
    enum entry_kind kind;
    uint64_t key;
    size_t size;
    char text[];
};

static void journal_name(const struct name *name) {
    struct entry_head head = {.kind = name->kind};
    journal_write(head, &name->key, sizeof name->key, name->text, name->size);
}

void journal_all_names(void) {
    for (struct name *name = npu.first_name; name; name = name->next) journal_name(name);
}

static bool has_text(const struct name *name, const char *text, size_t size) {
    return name->size == size && !memcmp(name->text, text, size);
}

static struct name *new_name(enum entry_kind kind, uint64_t key, const char *text, size_t size) {
    struct name *name = calloc(1, sizeof *name + size + 1);
    if (!name) return NULL;
    name->kind = kind, name->key = key, name->size = size;
    memcpy(name->text, text, size);
    *(npu.last_name ? &npu.last_name->next : &npu.first_name) = name;
    npu.last_name = name;
    if (journal_is_open()) journal_name(name);
    return name;
}

/* As in CANN, the hash follows the sign of this machine's char. */
static uint64_t hash(const char *text, size_t size) {
    return CHAR_MIN < 0 ? mscodec_hash_name_signed(text, size) : mscodec_hash_name(text, size);
}

uint64_t keep_name(const char *text, size_t size) {
    uint64_t id = hash(text, size);
    if (size > LONGEST_NAME) size = LONGEST_NAME;
    struct name *name = table_find(NAMES, id);
    if (!name) {
        table_add(NAMES, id, new_name(ENTRY_NAME, id, text, size));
        return id;
    }
    while (!has_text(name, text, size) && name->same_key) name = name->same_key;
    if (!has_text(name, text, size)) name->same_key = new_name(ENTRY_NAME, id, text, size);
    return id;
}

void keep_type_name(uint16_t level, uint32_t type, const char *text) {
    uint64_t key = (uint64_t)level << 32 | type;
    size_t size = strnlen(text, LONGEST_NAME);
    struct name *name = table_find(TYPE_NAMES, key);
    if (name && has_text(name, text, size)) return;
    table_remove(TYPE_NAMES, key);
    table_add(TYPE_NAMES, key, new_name(ENTRY_TYPE_NAME, key, text, size));
}

EXPORTED uint64_t MsprofGetHashId(const char *text, size_t size) {
    if (!text || !size) return UINT64_MAX;
    lock();
    uint64_t id = npu.state == NOT_LOADED ? 0
                  : npu.state == LOADED   ? hash(text, size)
                                          : keep_name(text, size);
    unlock();
    return id;
}

EXPORTED uint64_t MsprofStr2Id(const char *text, size_t size) {
    return MsprofGetHashId(text, size);
}

EXPORTED const char *MsprofId2Str(uint64_t id) {
    lock();
    struct name *name = table_find(NAMES, id);
    unlock();
    return name ? name->text : "";
}

EXPORTED int32_t MsprofRegTypeInfo(uint16_t level, uint32_t type, const char *text) {
    if (!text) return REFUSED;
    lock();
    if (npu.state >= INITIALISED) keep_type_name(level, type, text);
    unlock();
    return 0;
}

/* Nothing that reads a capture uses these formats. */
EXPORTED int32_t MsprofRegDataFormat(UNUSED uint16_t level, UNUSED uint32_t type,
                                     const char *text) {
    return text ? 0 : REFUSED;
}
