#!/bin/sh
# A stand-in for the three command lines of the Sounio compiler. It knows no Sounio: a line such as
# `// run: echo hello` in the source file is the shell command that plays that step.
step=$1
case "$step $2" in
"check --json") [ $# -eq 3 ] && file=$3 && shift 3 ;;
"compile "*) [ "$3" = -o ] && file=$2 && out=$4 && shift 4 ;;
"run "*) file=$2 && shift 2 && { [ $# -eq 0 ] || { [ "$1" = -- ] && [ $# -gt 1 ] && shift; }; } ;;
*) false ;;
esac || { echo "usage: souc check --json FILE | compile FILE -o OUT | run FILE [-- ARGS]" >&2 && exit 64; }

envelope() {
    printf '{"schema":"sounio.diagnostic.v1","uri":"file://%s","diagnostics":[%s]}\n' "$file" "$1"
}

# Severity, code, message, then the line and the first and last character, from 0.
diagnostic() {
    printf '{"severity":%s,"code":"%s","message":"%s","source":"sounio:type",' "$1" "$2" "$3"
    printf '"range":{"start":{"line":%s,"character":%s},"end":{"line":%s,"character":%s}}}' "$4" "$5" "$4" "$6"
}

script=$(sed -n "s|^// $step: ||p" "$file")
case "$step:$script" in
check:) envelope "" ;;
compile:) echo "built $*" >"$out" ;;
*) eval "$script" ;;
esac
