module homeostat.dev/sdk

go 1.26
