#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
# A router's web server, and three clients that fetch a page and a CGI script.
set -e
PATH=/opt/router/bin:/opt/router/sbin
site=http://127.0.0.1:8080

mkdir -p /tmp/www/cgi-bin
seq 1 2000 >/tmp/www/index.html
cat >/tmp/www/cgi-bin/status <<'END'
#!/opt/router/bin/sh
printf 'Content-Type: text/plain\r\n\r\n'
awk '/^Mem/ { print $1, $2 }' /proc/meminfo
END
chmod +x /tmp/www/cgi-bin/status
httpd -p 127.0.0.1:8080 -h /tmp/www

client() {
	round=0
	while [ $((round += 1)) -le "$1" ]; do
		wget -q -O - "$site/index.html" "$site/cgi-bin/status" | grep -q MemFree
	done
}

client "$1" &
first=$!
client "$1" &
second=$!
client "$1"
wait "$first"
wait "$second"
