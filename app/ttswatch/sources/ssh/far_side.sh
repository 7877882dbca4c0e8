# Runs in the other machine's POSIX shell, and only reads. Every path reaches it as data, never as code.

LC_ALL=C TZ=UTC0 TIME_STYLE=+%s QUOTING_STYLE=literal
export LC_ALL TZ TIME_STYLE QUOTING_STYLE
unset CDPATH BLOCK_SIZE BLOCKSIZE LS_BLOCK_SIZE CLICOLOR_FORCE

clock() { date '+%Y-%m-%d %H:%M:%S'; }

# The folder that a path is or lies in, and the file's name if it is one.
resolve() {
    if [ -d "$1" ]; then cd -P "$1" && pwd; else [ -f "$1" ] && cd -P "${1%/*}/" && pwd && printf %s "${1##*/}"; fi
}

list() { ls -lnLd "$@"; }

search() { cd "$1" && shift && { find -L . "$@" -exec ls -lnLd {} + || :; }; }

# Lists what matches the globs in a folder.
match() {
    cd -P "$1" && shift && pwd && df -Pk . | sed -n '$p' || return
    IFS=
    for glob; do ls -lnLd ./$glob ./$glob/*; done
    return 0
}

blocks() { dd "if=$1" "bs=$2" "skip=$3" "count=$4"; }

# A request is a line with a verb and a count, and then that many lines. An answer ends with the token and a status.
serve() {
    token=$1
    printf '\n%s 000\n' "$token"
    while read -r verb count; do
        set --
        while [ $# -lt "$count" ]; do
            IFS= read -r word || return
            set -- "$@" "$word"
        done
        ("$verb" "$@") </dev/null 2>/dev/null
        printf '\n%s %03d\n' "$token" $?
    done
}
