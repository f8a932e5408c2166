#include "rtc/compilers/nvrtc/signals.h"

#include "base/error.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static _Thread_local bool is_withheld;

void nvrtc_signals_withhold(bool withheld)
{
    is_withheld = withheld;
}

static sighandler_t signal_unless_withheld(int number, sighandler_t handler)
{
    return is_withheld ? SIG_DFL : signal(number, handler);
}

/* A value of the dynamic section, or 0. The loader has made its addresses absolute. */
static uintptr_t dynamic_value(const struct link_map *library, int tag)
{
    const ElfW(Dyn) *entry = library->l_ld;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return entry->d_tag == tag ? entry->d_un.d_val : 0;
}

/* The page may be read-only or not. It stays writable, as in a library that is bound lazily. */
static kiln_status redirect(uintptr_t slot)
{
    const uintptr_t page = (uintptr_t)getpagesize();
    if (mprotect((void *)(slot / page * page), page, PROT_READ | PROT_WRITE) != 0)
        return FAIL_SYSTEM("cannot keep NVRTC from the program's signals: %m");
    __atomic_store_n((uintptr_t *)slot, (uintptr_t)signal_unless_withheld, __ATOMIC_RELAXED);
    return KILN_OK;
}

kiln_status nvrtc_signals_intercept(const struct link_map *library)
{
    static const int tables[][2] = {{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}};
    const ElfW(Sym) *symbols = (const void *)dynamic_value(library, DT_SYMTAB);
    const char *names = (const void *)dynamic_value(library, DT_STRTAB);
    for (size_t table = 0; table < 2; table++) {
        const ElfW(Rela) *relocations = (const void *)dynamic_value(library, tables[table][0]);
        const size_t count = dynamic_value(library, tables[table][1]) / sizeof *relocations;
        for (size_t i = 0; relocations && symbols && names && i < count; i++) {
            const size_t symbol = ELF64_R_SYM(relocations[i].r_info);
            if (symbol != 0 && strcmp(names + symbols[symbol].st_name, "signal") == 0)
                TRY(redirect(library->l_addr + relocations[i].r_offset));
        }
    }
    return KILN_OK;
}
