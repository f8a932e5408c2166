#!/bin/sh
# Usage: embed.sh FOLDER NAME
# Prints what `kiln embed` would for FOLDER/NAME.c, which the library cannot use on itself and a
# cross build could not run. The source is ASCII, and includes the dialect and headers beside it,
# which include nothing more.
set -eu

snapshot() {
    awk -v folder="$1" -v name="$2.c" '
        BEGIN { printf "#line 1 \"kernels-src/%s\"\n", name }
        /^#include <kiln\/kernel.h>/ { print ""; next }
        /^#include "/ {
            header = substr($2, 2, length($2) - 2)
            printf "#line 1 \"kernels-src/%s\"\n", header
            while ((found = getline line < (folder "/" header)) > 0)
                print line
            if (found < 0)
                exit 1
            printf "#line %d \"kernels-src/%s\"\n", NR + 1, name
            next
        }
        { print }' "$1/$2.c"
}

text=$(snapshot "$1" "$2")
echo '#include <kiln/detail/embed.h>'
echo 'static const char kiln_source_[] ='
printf '%s\n' "$text" | sed 's/[\\"?]/\\&/g; s/.*/    "&\\n"/'
echo ';'
echo "KILN_EMBEDDED_(library_$2, \"kernels-src/$2.c\", kiln_source_, 0)"
printf '%s\n' "$text"
