Route = tuple


def routes_of(a, d):
    return []


def slow_routes(r):
    return [None] * len(r)


def waiting_ns(a, d):
    return 0
