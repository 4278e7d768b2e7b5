module webapp

go 1.26

require homeostat.dev/sdk v1.0.0

replace homeostat.dev/sdk => ../../sdk/go
