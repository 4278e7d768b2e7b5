image: ledger:1
host: db.example.com
users: [ann, bob]
tls: true
hooks: true
