#!/bin/sh
# Plays Android's commands under the real adbd. It is linked under each name, and records each call.
name=${0##*/}
printf '%s\0' "$name" "$@" >"$GUEST/calls/$(date +%s%N)-$$"
case "$name $*" in
"getprop ") printf '[ro.boot.qemu.avd_name]: [Debian]\n[ro.build.version.sdk]: [34]\n[sys.boot_completed]: [1]\n' ;;
"getprop ro.build.version.sdk") echo 34 ;;
"wm size") echo "Physical size: 1080x2400" ;;
"wm density") echo "Physical density: 420" ;;
"pm path "*) echo package:/system/base.apk ;;
"pidof "*) echo 812 ;;
"ps "*) printf 'PID NAME\n812 dev.shop\n' ;;
"screencap -p") cat "$GUEST/screen.png" ;;
"cmd package install "*)
    for size; do :; done
    head -c "$size" >"$GUEST/installed.apk" && echo Success
    ;;
"am instrument "*) exec /usr/bin/python3 -B "$GUEST/../../helper.py" "$@" ;;
"input motionevent DOWN "*) [ ! -e "$GUEST/hang" ] || sleep 60 ;;
esac
