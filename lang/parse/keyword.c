#include "lang/parse/keyword.h"

#include "lang/tree/builtin.h"

#define KEYWORD_SPELLINGS(symbol, spellings) spellings,

void keywords_declare(struct job *job)
{
    static const char *const spellings[] = {"", KEYWORDS(KEYWORD_SPELLINGS)};
    for (int keyword = 1; keyword < KEYWORD_BUILTIN; keyword++) {
        for (const char *word = spellings[keyword]; *word;) {
            const size_t length = strcspn(word, " ");
            job_name(job, word, length)->keyword = keyword;
            word += length + (word[length] == ' ');
        }
    }
    for (int builtin = 0; builtin < BUILTIN_COUNT; builtin++)
        if (builtins[builtin].form < FORM_HIDDEN)
            name_of(job, builtins[builtin].name)->keyword = KEYWORD_BUILTIN + builtin;
}
