#include "lang/parse/keyword.h"

#include "lang/tree/builtin.h"

#define KEYWORD_SPELLINGS(symbol, spellings) spellings,

void keywords_declare(struct job *job)
{
    static const char *const spellings[] = {"", KEYWORDS(KEYWORD_SPELLINGS)};
    for (int keyword = 1; keyword < KEYWORD_BUILTIN; keyword++) {
        const bool is_dialects = keyword >= KEYWORD_KERNEL && keyword < KEYWORD_ASSERT;
        for (const char *word = spellings[keyword]; *word && !(is_dialects && job->is_cuda);) {
            const size_t length = strcspn(word, " "), sign = *word == '+' || *word == '-';
            if (!sign || (*word == '+') == job->is_cuda)
                job_name(job, word + sign, length - sign)->keyword = keyword;
            word += length + (word[length] == ' ');
        }
    }
    for (int builtin = 0; builtin < BUILTIN_COUNT; builtin++)
        if (builtins[builtin].form < FORM_HIDDEN && (job->is_cuda || builtin != BUILTIN_EXCHANGE))
            name_of(job, builtins[builtin].name)->keyword = KEYWORD_BUILTIN + builtin;
}
