start: [python3, tests/aws.py, start]
list: [python3, tests/aws.py, list]
