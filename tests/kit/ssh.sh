#!/bin/sh
# The `ssh` that the tests' agent finds. It notes its arguments, and then is the real one with the
# tests' configuration if there is one, or else runs the command as the host would.
printf '%s\n' "$*" >>"$HOME/ssh.log"
[ -f "$HOME/ssh_config" ] && exec /usr/bin/ssh -F "$HOME/ssh_config" "$@"
[ "$1" = -G ] && exit
while [ "$1" != -- ]; do shift; done
if [ ! -f "$HOME/$2.env" ]; then
    echo "ssh: connect to host $2 port 22: Connection refused" >&2
    exit 255
fi
read -r variables <"$HOME/$2.env"
echo $$ >>"$HOME/$2.pids"
cd / || exit
# shellcheck disable=SC2086
exec /usr/bin/env -i $variables /bin/sh -c "printf 'Welcome, \377 friend'; exec $3"
