#include "binary.h"

#include <elf.h>
#include <string.h>

#include "mscodec.h"

enum { TAG_FUNCTION_TYPE = 1, TAG_SYNC = 2, TAG_SHARES = 3 };
enum { CUBE = 2, VECTOR = 3, MIX_MAINLY_VECTOR = 5, CUBE_FALLBACK = 6, VECTOR_FALLBACK = 7 };

/* A kernel has up to three symbols: its name with one of these suffixes. */
enum { MIX_CUBE, MIX_VECTOR, PLAIN, FORMS };
static const char *const SUFFIXES[FORMS] = {"_mix_aic", "_mix_aiv", ""};

/* Every read goes through `part`, which gives no bytes for a range that is not inside. */
struct bytes {
    const uint8_t *data;
    size_t size;
};

static struct bytes part(struct bytes whole, uint64_t offset, uint64_t size) {
    bool is_inside = size && offset <= whole.size && size <= whole.size - offset;
    return is_inside ? (struct bytes){whole.data + offset, size} : (struct bytes){0};
}

static struct bytes rest(struct bytes whole, uint64_t offset) {
    return part(whole, offset, whole.size - offset);
}

static bool read_at(struct bytes whole, uint64_t offset, void *value, size_t size) {
    struct bytes found = part(whole, offset, size);
    if (found.size) memcpy(value, found.data, size);
    return found.size;
}

/* If `text` begins with the prefix, steps over it. */
static bool skip(struct bytes *text, const char *prefix, size_t size) {
    if (text->size < size || (size && memcmp(text->data, prefix, size))) return false;
    *text = rest(*text, size);
    return true;
}

static bool is_symbol_of(struct bytes text, const struct kernel *kernel, int form) {
    return skip(&text, kernel->name, kernel->name_size) &&
           skip(&text, SUFFIXES[form], strlen(SUFFIXES[form]) + 1);
}

struct elf {
    struct bytes file, sections, section_names, symbols, symbol_names;
};

static bool read_section(const struct elf *elf, uint64_t index, Elf64_Shdr *section) {
    return read_at(elf->sections, index * sizeof *section, section, sizeof *section);
}

static struct bytes content(const struct elf *elf, uint64_t index) {
    Elf64_Shdr section;
    if (!read_section(elf, index, &section)) return (struct bytes){0};
    return part(elf->file, section.sh_offset, section.sh_size);
}

static bool open_elf(struct elf *elf) {
    Elf64_Ehdr head;
    Elf64_Shdr section;
    if (!read_at(elf->file, 0, &head, sizeof head) || head.e_ident[EI_CLASS] != ELFCLASS64 ||
        head.e_ident[EI_DATA] != ELFDATA2LSB || head.e_shentsize != sizeof section)
        return false;
    elf->sections = part(elf->file, head.e_shoff, head.e_shnum * sizeof section);
    elf->section_names = content(elf, head.e_shstrndx);
    for (uint64_t i = 0; read_section(elf, i, &section); i++) {
        if (section.sh_type == SHT_SYMTAB ||
            (section.sh_type == SHT_DYNSYM && !elf->symbols.size)) {
            elf->symbols = content(elf, i);
            elf->symbol_names = content(elf, section.sh_link);
        }
    }
    return elf->symbols.size && elf->symbol_names.size;
}

static void take_name(struct kernel *kernel, struct bytes symbol) {
    const uint8_t *end = symbol.size ? memchr(symbol.data, 0, symbol.size) : NULL;
    if (!end) return;
    size_t size = (size_t)(end - symbol.data);
    kernel->name = (const char *)symbol.data, kernel->name_size = size;
    for (int form = 0; form < PLAIN; form++) {
        size_t suffix = strlen(SUFFIXES[form]);
        if (size > suffix && !memcmp(end - suffix, SUFFIXES[form], suffix))
            kernel->name_size = size - suffix;
    }
}

static void find_symbols(const struct elf *elf, struct kernel *kernel, bool has[FORMS]) {
    Elf64_Sym symbol;
    bool needs_name = !kernel->name_size;
    for (uint64_t at = 0; read_at(elf->symbols, at, &symbol, sizeof symbol); at += sizeof symbol) {
        if (symbol.st_info != ELF64_ST_INFO(STB_GLOBAL, STT_FUNC) || symbol.st_shndx == SHN_UNDEF)
            continue;
        struct bytes name = rest(elf->symbol_names, symbol.st_name);
        if (needs_name) take_name(kernel, name);
        needs_name = false;
        for (int form = 0; form < FORMS; form++) has[form] |= is_symbol_of(name, kernel, form);
    }
}

struct meta {
    uint32_t function_type, sync;
    uint16_t shares[2];
};

/* The section is a list of a tag, a length and a value. What is already known stays. */
static void read_tags(struct bytes list, struct meta *meta) {
    uint16_t head[2];
    for (; read_at(list, 0, head, sizeof head); list = rest(list, sizeof head + head[1])) {
        struct bytes value = part(list, sizeof head, head[1]);
        if (head[0] == TAG_FUNCTION_TYPE && !meta->function_type)
            read_at(value, 0, &meta->function_type, sizeof meta->function_type);
        if (head[0] == TAG_SYNC && !meta->sync) read_at(value, 0, &meta->sync, sizeof meta->sync);
        if (head[0] == TAG_SHARES && !meta->shares[0] && !meta->shares[1])
            read_at(value, 0, meta->shares, sizeof meta->shares);
    }
}

static void read_meta(const struct elf *elf, const struct kernel *kernel, int form,
                      struct meta *meta) {
    static const char prefix[] = ".ascend.meta.";
    Elf64_Shdr section;
    for (uint64_t i = 0; read_section(elf, i, &section); i++) {
        struct bytes name = rest(elf->section_names, section.sh_name);
        if (skip(&name, prefix, strlen(prefix)) && is_symbol_of(name, kernel, form)) {
            read_tags(content(elf, i), meta);
            return;
        }
    }
}

static uint16_t ratio_of_shares(struct meta meta, uint16_t by_default) {
    enum { LARGEST_RATIO = 7 }; /* a track has three bits for it */
    int cube = meta.shares[0], vector = meta.shares[1];
    if (!cube || !vector) return cube || vector ? 0 : by_default;
    int ratio = cube > vector ? cube / vector : vector / cube;
    return (uint16_t)(ratio < LARGEST_RATIO ? ratio : LARGEST_RATIO);
}

static void set_mix(struct kernel *kernel, bool is_mainly_vector, uint16_t ratio) {
    kernel->type = is_mainly_vector ? MSCODEC_RUNTIME_TASK_TYPE_KERNEL_MIX_AIV
                                    : MSCODEC_RUNTIME_TASK_TYPE_KERNEL_MIX_AIC;
    kernel->ratio = ratio;
}

static void classify(struct kernel *kernel, const bool has[FORMS], struct meta meta) {
    bool is_cube = meta.function_type == CUBE || meta.function_type == CUBE_FALLBACK;
    bool is_vector = meta.function_type == VECTOR || meta.function_type == VECTOR_FALLBACK;
    if (has[MIX_CUBE] && has[MIX_VECTOR])
        set_mix(kernel, meta.function_type == MIX_MAINLY_VECTOR, ratio_of_shares(meta, 2));
    else if ((is_cube || is_vector) && meta.sync == 1)
        set_mix(kernel, is_vector, ratio_of_shares(meta, 0));
    else if (is_cube)
        kernel->type = MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AICORE;
    else if (is_vector)
        kernel->type = MSCODEC_RUNTIME_TASK_TYPE_KERNEL_AIVEC;
    else if (has[MIX_CUBE] || has[MIX_VECTOR])
        set_mix(kernel, has[MIX_VECTOR], ratio_of_shares(meta, 0));
}

enum search_result find_kernel(const uint8_t *data, size_t size, struct kernel *kernel) {
    struct elf elf = {.file = {data, size}};
    if (size < SELFMAG || memcmp(data, ELFMAG, SELFMAG)) return NOT_ELF;
    if (!open_elf(&elf)) return DAMAGED_ELF;
    bool has[FORMS] = {false};
    find_symbols(&elf, kernel, has);
    if (!has[MIX_CUBE] && !has[MIX_VECTOR] && !has[PLAIN]) return NO_SUCH_KERNEL;
    struct meta meta = {0};
    for (int form = 0; form < FORMS; form++)
        if (has[form] || form == PLAIN) read_meta(&elf, kernel, form, &meta);
    classify(kernel, has, meta);
    return KERNEL_FOUND;
}
