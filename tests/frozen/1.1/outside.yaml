apiVersion: homeostat.dev/v1
start: [python3, mock.py]
list: [python3, mock.py, list]
kept: ["database "]
