start: [tests/server, start]
list: [tests/server, list]
# An ACME server forgets nothing.
kept: [account, order, certificate]
