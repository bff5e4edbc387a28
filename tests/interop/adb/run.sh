#!/usr/bin/env bash
# Checks the program against Debian's own adb and adbd. Needs Debian 12, as root.
#
# adbd is a shell that anybody may use. So it is unpacked and never installed, and runs as nobody
# with a network of its own.
set -euo pipefail
program=$(realpath "$1")
here=$(realpath "$(dirname "$0")")
folder=$(mktemp -d /tmp/sf-adb.XXXXXX)
trap 'rm -rf "$folder"' EXIT
chmod 755 "$folder"
cd "$folder"

mkdir -p lists/partial work
for suite in bookworm bookworm-backports; do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $suite main"
done >sources.list
apt=(apt-get -qq -o "Dir::Etc::sourcelist=$folder/sources.list" -o Dir::Etc::sourceparts=-
    -o "Dir::State::lists=$folder/lists" -o "Dir::Cache=$folder/cache" -o APT::Sandbox::User=root)
"${apt[@]}" update
"${apt[@]}" download -t bookworm-backports adb adbd android-lib{base,boringssl,cutils,log,ziparchive} \
    libprotobuf32 libusb-1.0-0
for package in *.deb; do dpkg-deb -x "$package" debian; done

cp "$program" "$here"/{check.py,stand_in.sh,helper.py} .
chown nobody work
unshare --net --pid --fork --kill-child --mount-proc sh -c 'ip link set lo up &&
    exec setpriv --reuid=nobody --regid=nogroup --clear-groups --no-new-privs /usr/bin/python3 -B check.py'
