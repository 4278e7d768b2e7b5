start: [python3, shop.py]
list: [sh, -c, 'cat "$SCRATCH/list"']
