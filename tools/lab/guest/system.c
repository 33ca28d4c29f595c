// SPDX-License-Identifier: GPL-2.0
/* What the first process sets up on a kernel that has disks and a network. */
#define _GNU_SOURCE
#include <err.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/swap.h>
#include <unistd.h>

#include "system.h"

static void must_mount(const char *device, const char *path, const char *type,
		       unsigned long flags, const char *options)
{
	mkdir(path, 0755);
	if (mount(device, path, type, flags, options))
		err(1, "mount %s", path);
}

/* As on OpenWrt: a compressed read-only image, under a writable overlay. */
void enter_disk_root(void)
{
	must_mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
	must_mount("/dev/vda", "/image", "squashfs", MS_RDONLY, NULL);
	/* The thread that zeroes the inode tables would be charged to a workload. */
	must_mount("/dev/vdb", "/data", "ext4", 0, "noinit_itable");
	mkdir("/data/work", 0755);
	must_mount("overlay", "/new", "overlay", 0,
		   "lowerdir=/image,upperdir=/data/upper,workdir=/data/work");
	if (swapon("/dev/vdc", 0))
		err(1, "swapon");
	if (chdir("/new") || mount(".", "/", NULL, MS_MOVE, NULL) || chroot("."))
		err(1, "entering the root");
}

void raise_loopback(void)
{
	struct ifreq request = { .ifr_name = "lo", .ifr_flags = IFF_UP };
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	/* Most test kernels have no network. */
	if (fd < 0)
		return;
	if (ioctl(fd, SIOCSIFFLAGS, &request))
		err(1, "raising the loopback");
	close(fd);
}
