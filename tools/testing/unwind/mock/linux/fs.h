/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _UNWIND_MOCK_FS_H
#define _UNWIND_MOCK_FS_H

#include <linux/xarray.h>

struct address_space { struct xarray i_pages; };
struct file { struct address_space *f_mapping; };

#endif /* _UNWIND_MOCK_FS_H */
