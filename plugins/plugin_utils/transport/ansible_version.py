"""The versions of ansible-core whose internals are known. With any other, nothing leans on them."""

import ansible.release

OLDEST, NEWEST = (2, 18), (2, 22)
VERSION = tuple(int(number) for number in ansible.release.__version__.split(".")[:2])
IS_KNOWN = OLDEST <= VERSION <= NEWEST
