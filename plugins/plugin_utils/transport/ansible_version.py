"""The versions of ansible-core whose internals are known. With any other, nothing leans on them."""

OLDEST, NEWEST = (2, 18), (2, 22)


def installed() -> tuple[int, ...]:
    from ansible.release import __version__  # not before it is needed, for `nx --help`

    return tuple(int(number) for number in __version__.split(".")[:2])


def is_known() -> bool:
    return OLDEST <= installed() <= NEWEST
