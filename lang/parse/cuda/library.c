/* CUDA's library is the source in kernels-src/cuda/. There each declaration starts a line, and its
 * other lines are indented or close its braces. Only those of a name that is sought are skimmed. */
#include "lang/parse/cuda/cxx.h"

EMBED_FILE(cuda_atomics, "kernels-src/cuda/atomics.cuh");
EMBED_FILE(cuda_complex, "kernels-src/cuda/complex.cuh");
EMBED_FILE(cuda_copies, "kernels-src/cuda/copies.cuh");
EMBED_FILE(cuda_groups, "kernels-src/cuda/groups.cuh");
EMBED_FILE(cuda_half, "kernels-src/cuda/half.cuh");
EMBED_FILE(cuda_integers, "kernels-src/cuda/integers.cuh");
EMBED_FILE(cuda_reals, "kernels-src/cuda/reals.cuh");
EMBED_FILE(cuda_std, "kernels-src/cuda/std.cuh");
EMBED_FILE(cuda_threads, "kernels-src/cuda/threads.cuh");

static const char *const root_texts[] = {cuda_threads, cuda_atomics, cuda_integers, cuda_reals,
                                         cuda_half,    cuda_complex, NULL};
static const char *const groups_texts[] = {cuda_groups, NULL};
static const char *const std_texts[] = {cuda_std, NULL};
static const char *const copies_texts[] = {cuda_copies, NULL};

static struct space *add_namespace(struct parser *p, struct space *outer, const char *name,
                                   const char *const *texts)
{
    struct space *space = make_space(p, SPACE_NAMESPACE, outer);
    space->name = name_of(p->job, name);
    space->texts = texts;
    return entity_of(p, outer, ORDINARY, space->name)->space = space;
}

struct space *make_library(struct parser *p)
{
    struct space *root = make_space(p, SPACE_NAMESPACE, NULL);
    root->texts = root_texts;
    struct space *std = add_namespace(p, root, "std", std_texts),
                 *cuda = add_namespace(p, root, "cuda", copies_texts);
    add_namespace(p, root, "cooperative_groups", groups_texts);
    LIST_ADD(p->job, &std->used, root);
    entity_of(p, cuda, ORDINARY, std->name)->space = std;
    return root;
}

static bool is_in_word(char c)
{
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* The start of the line, if the word at `at` may be what that declares. */
static const char *line_declaring(const char *text, const char *at, size_t length)
{
    const char *line = at, *after = at + length;
    if (at == text || is_in_word(at[-1]) ||
        (*after != '(' && *after != '<' && (*after != ' ' || !strchr("={:", after[1]))))
        return NULL;
    while (line > text && !strchr("\n({", line[-1]))
        line--;
    return line > text && line[-1] == '\n' && is_in_word(*line) ? line : NULL;
}

static void skim_declaration(struct parser *p, struct space *space, const char *line, char rounding)
{
    const char *end = line;
    while (*(end = strchrnul(end, '\n')) &&
           (strspn(end + 1, " {}") > 0 || starts_with(end, "\n\n ")))
        end++;
    char *copy = job_format(p->job, "%.*s", (int)(end - line), line);
    for (char *sign = copy; (sign = strchr(sign, '$')); sign++)
        *sign = rounding;
    skim(p, space, tokens_of_text(p, "<kiln>", copy));
}

static void seek_word(struct parser *p, struct space *space, const char *word, char rounding)
{
    for (const char *const *text = space->texts; *text; text++) {
        for (const char *at = *text; (at = strstr(at, word)); at++) {
            const char *line = line_declaring(*text, at, strlen(word));
            struct entity *seen =
                line ? entity_of(p, line, MADE, (const void *)(uintptr_t)rounding) : NULL;
            if (seen && !seen->was_sought)
                skim_declaration(p, space, line, rounding);
            if (seen)
                seen->was_sought = true;
        }
    }
}

void library_seek(struct parser *p, struct space *space, const struct name *name)
{
    const char *last = name->text + name->length - 1;
    if (name->length < 3 || strchr(name->text, ' ') || starts_with(name->text, "operator"))
        return;
    seek_word(p, space, name->text, 0);
    if (starts_with(last - 2, "_r") && strchr("nzdu", *last))
        seek_word(p, space, job_format(p->job, "%.*s$", (int)name->length - 1, name->text), *last);
}

const char *library_lacks(const char *name)
{
    /* One that ends in * stands for all that start so. */
    /* clang-format off */
    static const char *const lacked[][2] = {
        {"textures", " tex1D* tex2D* tex3D* texCubemap* texture surf1D* surf2D* surf3D* surfCubemap* surface"},
        {"CUB", " cub"}, {"Thrust", " thrust"}, {"cuRAND", " curand*"}, {"tensor cores", " nvcuda wmma"},
        {"inline PTX or its address spaces", " __cvta*"}, {"CUTLASS", " cute cutlass"}, {"8-bit floats", " __nv_fp8*"},
        {"the runtime's calls in a kernel, or launches from one", " cudaStream* cudaLaunch* cudaMalloc* cudaDevice* cudaMem* cudaGet* cudaFree cudaGraph* cudaError* cudaEvent*"}};
    /* clang-format on */
    for (size_t i = 0; i < COUNT_OF(lacked); i++) {
        for (const char *word = lacked[i][1]; (word = strchr(word, ' '));) {
            const size_t length = strcspn(++word, " *");
            if (strncmp(name, word, length) == 0 && (word[length] == '*' || !name[length]))
                return lacked[i][0];
        }
    }
    return NULL;
}
