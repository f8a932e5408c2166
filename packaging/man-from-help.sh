#!/bin/sh
# Usage: man-from-help.sh PROGRAM DOCDIR
# Prints a man page that holds the --help of PROGRAM and of each command under it.
set -eu
program=$1
name=${program##*/}

escape() {
    sed 's/\\/\\e/g; s/-/\\-/g; s/`\([^`]*\)`/\\fB\1\\fR/g; s/^[.'\'']/\\\&&/'
}

# Under "Flags:" and "Commands:" a line is a term, two blanks and its meaning. Other indented lines
# are kept as they are.
typeset_help() {
    escape | awk '
        verbatim && !/^ / { print ".fi"; verbatim = 0 }
        /^$/ { print ".PP"; listing = 0; next }
        /^Usage: / { print ".B " substr($0, 8); next }
        /^[A-Z][a-z]*:$/ { print ".B " $0; listing = $0 != "Examples:"; next }
        listing { sub(/^ +/, ""); sub(/  +/, "\n"); print ".TP\n.B " $0; next }
        /^ / && !verbatim { print ".nf"; verbatim = 1 }
        { print }
        END { if (verbatim) print ".fi" }'
}

# The arguments are the words of a command.
describe() (
    help=$("$program" "$@" --help)
    [ $# -eq 0 ] || echo ".SH $name $*" | tr '[:lower:]' '[:upper:]'
    printf '%s\n' "$help" | typeset_help
    for command in $(printf '%s\n' "$help" | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        describe "$@" "$command"
    done
)

version=$("$program" --version)
summary=$("$program" --help | sed -n '3s/\..*//p')
cat <<PAGE
.TH $(echo "$name" | tr '[:lower:]' '[:upper:]') 1 "" "Kiln ${version##* }" "Kiln"
.SH NAME
$name \\- $summary
.SH DESCRIPTION
PAGE
describe
cat <<PAGE
.SH ENVIRONMENT
.B KILN_DEVICE
names the default device, and
.BI KILN_ KEY
sets the device option
.IR key ,
as in KILN_THREADS=4.
.B kiln info
lists them.
.SH SEE ALSO
.BR kiln (3),
and the manual, which starts at
.br
.I $(printf '%s\n' "$2" | escape)/README.md
PAGE
