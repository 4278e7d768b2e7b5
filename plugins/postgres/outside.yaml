start: [tests/server, start]
list: [tests/server, list]
